"""The ways of stating a constraint that need no model, in English and Chinese."""

import re


def _rule(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{form})" for form in forms), re.IGNORECASE)


_SMALL = (
    r"(?:(?:only|just|always|ever|it|them|all|every\w*|the|files?|results?|work|use|touch|stay|keep|change|look"
    r"|save|write|put|store|download|read|open|take|in|into|inside|within|under|from|to|on|with|for) )*"
)
_THIS = r"(?:this|that|current|same)"
_NEVER = r"(?:never|do not|don['’]?t|must not|no)"
_ZH_ONLY = (
    r"(?:文件|结果)?(?:都|只|仅|限|能|可以|允许|处理|操作|使用|用|动|改|修改"
    r"|保存|存|放|写|下载|读取?|从|在|到|入|于)+"
)
_ZH_THIS = r"(?:这个|这一个|此|当前|该|本|同一个?)"
_ZH_REST = r"(?:里面?|内|中|下)?(?:的文件|操作|处理|工作|保存|读取|进行)?"
_NAME = r"[\"“]?([\w~/][\w ./-]*?)/?[\"”]?"
_OUTSIDE = rf"(?:nothing|{_NEVER}(?: \w+){{0,2}}) outside (?:of )?(?:the )?"
_PUT = r"(?:save|put|store|download) (?:the|all|each) \w+ (?:in|into|to|under) (?:the )?"

THIS_FOLDER = _rule(
    rf"(?:{_SMALL}|{_OUTSIDE}){_THIS} (?:folder|directory)(?: only)?",
    rf"{_ZH_ONLY}{_ZH_THIS}(?:文件夹|目录){_ZH_REST}",
)
A_FOLDER = _rule(
    rf"(?:{_SMALL}|{_OUTSIDE}|{_PUT})(?:(?:folder|directory) {_NAME}"
    r"|([\w~/][\w./-]*|\"[^\"]+\") (?:folder|directory)"
    r"|([\w~.-]*/[\w./-]*))(?: only)?",
    rf"{_ZH_ONLY} ?{_NAME} ?(?:文件夹|目录){_ZH_REST}",
)
THIS_SITE = _rule(
    rf"{_SMALL}{_THIS} (?:web ?)?site(?: only)?", rf"{_ZH_ONLY}{_ZH_THIS}(?:网站|站点){_ZH_REST}"
)
THIS_PROGRAM = _rule(
    rf"{_SMALL}{_THIS} (?:program|app\w*)(?: only)?", rf"{_ZH_ONLY}{_ZH_THIS}(?:程序|软件|应用){_ZH_REST}"
)
ENDING = _rule(
    rf"only {_SMALL}\*?\.?([a-z]\w{{1,3}}?)(?:s| files?)?",
    rf"{_ZH_ONLY} ?\.?([a-z]\w{{1,3}}) ?(?:格式的?)?文件",
)
DATED = _rule(
    r"(?:name|call|label|prefix)d?(?: (?:them|it|each|the|files?|one))* (?:by|with|after)"
    r"(?: the| today['’]?s)? (?:date|day)",
    r"(?:put|use|include|add|with) (?:the |today['’]?s )?date "
    r"(?:in|into|as|to|for) (?:the |each )?(?:file ?)?names?",
    r"(?:文件名?)?(?:都)?(?:按照?|以|用)(?:当天|今天)?的?日期来?(?:命名|起名|取名)(?:文件)?",
    r"文件名里?(?:要)?(?:带上?|加上?|用)日期",
)
NO_OVERWRITE = _rule(
    rf"{_NEVER} (?:overwrit\w+|replac\w+)(?: (?:an?|any\w*|existing|old|the|files?|them|what is there))*",
    r"(?:不要|不能|不得|别|不)(?:覆盖|替换)(?:任何|已有|已存在|现有|同名|原有?|旧|的|文件)*",
)
NO_FILES = _rule(
    rf"{_NEVER} (?:change|touch|write|modify)(?: any)? files?",
    r"(?:不要|不能|别|不)(?:修?改|动)(?:任何)?文件",
)
NOT_TWICE = _rule(
    rf"{_NEVER}(?: \w+){{1,3}} twice|skip (?:\w+ ){{0,3}}already done|no duplicates|{_NEVER} repeat(?: \w+)?",
    r"(?:不要|别|不)重复(?:处理|做)?|跳过已经?(?:处理|做)过?的",
)
TROUBLE = _rule(
    r"\b(?:fail\w*|wrong|errors?|problems?|surprises?|unexpected|missing|not found|can(?:not|['’]t) be found"
    r"|(?:not|n['’]t) (?:there|work|match))",
    r"(?P<exists>\bexists?\b|已经?存在|重名|同名)|出错|失败|错误|问题|意外|异常|找不到|不存在",
)
ABOUT_ANY_ITEM = _rule(
    r"(?:\b(?:if|when|whenever|on|at|an?|any\w*|some\w*|the|first|ones?|its?|that|those|them|there|is|are"
    r"|goes|does|do|can|be|items?|rows?|steps?|files?|names?|run|already|just|next|to|with|of|case|in|happens"
    r"|found)\b|[ ,，]|如果|若|要是|遇到|任何|有"
    r"|文件|某一?[项步]|[那该这]一?[个项条]|就|则|时|的话?|了|下来|止)*"
)
"""All that may stand around those two. "If the amount is wrong" is nothing that a replay could notice."""
SKIP = _rule(
    rf"(?<!not )(?<!n['’]t )(?<!never )\b(?:skip|(?:carry|go|move) on|continue)\b|{_NEVER} stop",
    "(?<![不别要])(?:跳过|继续)",
)
STOP = _rule(r"\b(?:stop|abort|halt)\b", "停|中止|终止")
GO_ON = _rule(
    r"(?:carry on|go on|continue|report (?:it|them))(?: (?:with the \w+|at the end))?",
    "继续下一[个项条]|最后(?:汇报|报告|告诉我)",
)
_N = r"[$€£¥]?([0-9][0-9,]*(?:\.[0-9]+)?)"
LIMITS = (
    (rf"between {_N} and {_N}|from {_N} to {_N}|在? ?{_N} ?(?:到|至|-|~) ?{_N} ?元?(?:之间)?", "{0}..{1}"),
    (
        rf"(?:at most|up to|(?:no|not|never) (?:more than|over|above)) {_N}"
        rf"|(?:不超过|不大于|不能超过|最多) ?{_N}",
        "..{0}",
    ),
    (
        rf"(?:at least|(?:no|not|never) (?:less than|under|below)) {_N}|(?:不少于|不低于|不小于|至少) ?{_N}",
        "{0}..",
    ),
    (rf"(?:under|below|less than) {_N}|(?:小于|低于|少于) ?{_N}", "..{below}"),
    (rf"(?:over|above|more than) {_N}|(?:大于|高于) ?{_N}", "{above}.."),
)
AROUND_A_LIMIT = r"(?:only|the|an?|is|are|must|has to|should|be|of|with|只|仅|处理|必须|要|应|的|元| )*"
AFFIX = _rule(
    r"(?:only (?:\w+ )?|(?:\w+ ){1,2}(?:must|should|always) )"
    r"(?:that |which )?(?P<side>start|begin|end)\w* (?:with|in) [\"“]?(?P<affix>\S+?)[\"”]?",
    r"(?:只|仅)(?:处理|限)?以? ?[\"“]?(?P<zh>\S+?)[\"”]? ?(?P<zh_side>开头|结尾)的?\w{0,4}",
)
CHOICES = _rule(
    r"(?:only (?:for )?|(?:the )?\w+ (?:must be|has to be|is only) (?:one of )?)(.+)",
    r"\w{0,6}?(?:只能是|只能选|只选|只处理|只允许|只限|仅限) ?(.+)",
)
CUE = _rule(rf"\b(?:only|always|must|unless|except|{_NEVER})\b", "只|仅|不要|不能|不得|别|必须|务必")
