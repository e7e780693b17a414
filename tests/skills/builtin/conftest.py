import sys

from deskhand.skills.library import BUILTIN

sys.path += map(str, BUILTIN.glob("*/scripts"))
