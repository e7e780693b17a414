"""A program that a new environment's Python runs in the sandbox, to see that each named package imports."""

import importlib
import importlib.metadata
import sys


def modules_of(package: importlib.metadata.Distribution) -> list[str]:
    code = (file for file in package.files or () if file.suffix in (".py", ".so"))
    names = {file.parts[0].partition(".")[0] for file in code}
    # What a package leaves beside its own module, such as `tests`, need not import.
    return sorted(filter(str.isidentifier, names), key=lambda name: name not in package.name.lower())


def failure(module: str) -> str | None:
    try:
        importlib.import_module(module)
    except Exception as error:
        return f"`import {module}` fails: {type(error).__name__}: {error}"
    return None


def main() -> None:
    for name in sys.argv[1:]:
        package = importlib.metadata.distribution(name)
        failures = []
        for module in modules_of(package):
            if not (failed := failure(module)):
                break
            failures.append(failed)
        else:
            if failures:
                sys.exit(failures[0])
        print(f"\ninstalled {name} {package.version}")


if __name__ == "__main__":
    main()
