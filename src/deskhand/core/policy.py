"""From effects, rules and grants to allow, ask, confirm or deny, with the reason."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, assert_never

from deskhand.core.bounds import LEVELS, Access
from deskhand.core.effects import (
    Command,
    Effect,
    Fetch,
    Handle,
    Install,
    Listen,
    Operate,
    Place,
    Reach,
    Read,
    Remember,
    Risk,
    Schedule,
    Send,
    Surface,
    View,
    Write,
    describe,
)
from deskhand.core.fences import Fence, named_whole
from deskhand.core.rules import Grant, Rule, Subject, Use, matches_path

Verdict = Literal["allow", "ask", "confirm", "deny"]

_STRICTNESS: tuple[Verdict, ...] = ("allow", "ask", "confirm", "deny")
_DEFAULTS: dict[str, tuple[Verdict, Verdict, Verdict]] = {
    "reading in the workspace": ("allow", "allow", "allow"),
    "reading outside the workspace": ("ask", "ask", "allow"),
    "reaching a host": ("ask", "ask", "allow"),
    "fetching an address that was given": ("allow", "allow", "allow"),
    "fetching an address that the model composed": ("ask", "ask", "allow"),
    "fetching a private address": ("ask", "ask", "ask"),
    "reading through a connector": ("allow", "allow", "allow"),
    "a change through a connector": ("deny", "ask", "allow"),
    "using a connector's tool that is not classed yet": ("ask", "ask", "ask"),
    "looking at a site or program": ("ask", "ask", "allow"),
    "operating a site or program": ("deny", "ask", "allow"),
    "using a connector's tool whose definition has changed": ("ask", "ask", "ask"),
    "making or changing a schedule": ("deny", "ask", "allow"),
    "looking at the private desktop": ("allow", "allow", "allow"),
    "operating the private desktop": ("deny", "allow", "allow"),
    "remembering": ("deny", "allow", "allow"),
    "writing in the workspace": ("deny", "allow", "allow"),
    "writing outside the workspace": ("deny", "ask", "allow"),
    "a command in the sandbox": ("allow", "allow", "allow"),
    "an unsandboxed command": ("deny", "ask", "allow"),
    "installing a package": ("deny", "ask", "allow"),
    "a high-risk action": ("deny", "confirm", "confirm"),
}
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_EVERY_COMMAND = Rule("ask", "command", "*")


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str
    rule: Rule | None = None
    """The rule, from the settings or a grant, that decided. None where the access level did."""


@dataclass(frozen=True)
class Policy:
    access: Access
    rules: tuple[Rule, ...] = ()
    grants: tuple[Grant, ...] = ()
    """Only those that hold now, for this task."""
    guarded: tuple[str, ...] = ()
    """Patterns of the files that run or instruct later."""
    ask_for_commands: bool = False
    fences: tuple[Fence, ...] = ()
    narrowed_by: str = ""
    """The skill that lowered the access level."""
    recipients: tuple[str, ...] = ()
    """Those whom the task's job was granted another message to, in lower case."""
    owner: "Policy | None" = None
    """The limits of another computer. It enforces them itself, so here they only spare a useless question."""

    def decide(self, tool: str, effects: Sequence[Effect]) -> Decision:
        """The strictest decision on the tool and on each of its effects."""
        decisions = [self._judge_in(tool, effect) for effect in self._unanswered(effects)]
        on_tool = self._by_rules("tool", [tool], None, Decision("allow", "it touches nothing"))
        if on_tool.verdict == "allow" and on_tool.rule in self.rules:
            # Trusting a tool answers what the access level would ask, never what a rule asks.
            decisions = [
                on_tool if d.verdict == "ask" and d.rule is None and not _is_private(effect) else d
                for effect, d in zip(effects, decisions, strict=True)
            ]
        refusal = self.owner.beyond(effects) if self.owner else None
        return refusal or _strictest([*decisions, on_tool])

    def _judge_in(self, tool: str, effect: Effect) -> Decision:
        """Two things that a skill needs lie outside its own bounds."""
        match tool, effect:
            # On the user's own desktop no program is in a sandbox.
            case "desktop_open", Command(text=text):
                if all(text.partition(" ")[0] in (fence.programs or ()) for fence in self.fences):
                    return self.unfenced.judge(effect)
            case "replay_skill", Read(Place(path=path, zone="workspace")) if path.lower().endswith(_TABLES):
                return replace(self, fences=tuple(x for x in self.fences if not x.recorded)).judge(effect)
        return self.judge(effect)

    def beyond(self, effects: Sequence[Effect]) -> Decision | None:
        """As a lent computer's limits: the first that its owner would deny, or would want to be asked.

        Places are judged by the computer when it finds them, and the rest is no work of the computer's.
        """
        for effect in effects:
            if isinstance(effect, Fetch):
                effect = replace(effect, cited=True)
            elif isinstance(effect, Handle):
                effect = replace(effect, weight=None)  # The hub's user confirms those.
            elif isinstance(effect, Operate):
                effect = replace(effect, deed="reads")
            elif isinstance(effect, Read | Write | Send | Remember | Schedule | Listen | Risk):
                continue
            if refusal := self.refusal(effect):
                return refusal
        return None

    def refusal(self, effect: Effect) -> Decision | None:
        if (decision := self.judge(effect)).verdict == "allow":
            return None
        limit = f"the rule `{decision.rule}`" if decision.rule else f"{self.access} access"
        return Decision(
            "deny", f"the owner of that computer has set {limit}, so it may not {describe(effect)}"
        )

    def judge(self, effect: Effect) -> Decision:
        if fence := next((each for each in self.fences if not _passes(each, effect)), None):
            return Decision("deny", fence.reason)
        match effect:
            case Command(sandbox="off") if self.fences:
                return Decision("deny", f"{self.fences[0].reason}, which nothing unsandboxed can be held to")
            case Read(place):
                return self._by_rules("path", _names(place), "read", self._default(f"reading {_zone(place)}"))
            case Write(place):
                return self._judge_write(place)
            case Command():
                return self._judge_command(effect)
            case Reach(host):
                return self._by_rules("host", [host], None, self._default("reaching a host"))
            case Fetch():
                return self._judge_fetch(effect)
            case Operate():
                return self._judge_operation(effect)
            case View():
                return self._judge_surface(effect, "read", "looking at")
            case Handle():
                return self._judge_handling(effect)
            case Send(recipient):
                return self._judge_message(recipient)
            case Schedule(widens=widens) if widens or self.fences:
                return self._high_risk("the job's runs could do more than this task may do unasked")
            case Schedule(tool):
                return self._by_rules("tool", [tool], None, self._default("making or changing a schedule"))
            case Remember(after_outside=True) if self.access != "read_only":
                return Decision(
                    "confirm", "the task has read outside content, and a memory guides later tasks"
                )
            case Remember():
                return self._default("remembering")
            case Install(name=name):
                return self._by_rules("package", [name], None, self._default("installing a package"))
            case Listen():
                return self._high_risk(
                    "a recording needs your consent each time, and that of those who speak"
                )
            case Risk(what=what):
                return self._high_risk(f"it would {what}")
            case _:
                assert_never(effect)

    def withholding(self, on: Surface, name: str) -> Rule | None:
        """The rule by which no model may be sent what this site or program shows."""
        return self._first(self.rules, ("deny",), on, [name], "model")

    def allowed_hosts(self) -> list[Rule]:
        rules = (*self.rules, *(rule for grant in self.grants for rule in grant.rules))
        return [rule for rule in rules if rule.subject == "host" and rule.decision == "allow"]

    def guards(self, path: str) -> bool:
        # Git's sample hooks never run, and every `git init` writes a dozen.
        return not path.endswith(".sample") and matches_path(self.guarded, path)

    def fence_against(self, path: str) -> Fence | None:
        return next((each for each in self.fences if not each.lets_write(path)), None)

    @property
    def unfenced(self) -> "Policy":
        """For what a site that a skill names needs in turn: its IP address, or a script from elsewhere."""
        return replace(self, fences=()) if self.fences else self

    def _judge_write(self, place: Place) -> Decision:
        decisions = [self._by_rules("path", _names(place), "write", self._default(f"writing {_zone(place)}"))]
        if not place.undoable:
            decisions.append(self._high_risk(f"undo could not bring back {place.path}"))
        if place.zone != "scratch" and self.guards(place.path):
            decisions.append(self._high_risk(f"{place.path} runs or instructs later"))
        return _strictest(decisions)

    def _judge_fetch(self, fetch: Fetch) -> Decision:
        if not fetch.private:
            what = f"fetching an address that {'was given' if fetch.cited else 'the model composed'}"
            return self._by_rules("host", [fetch.host], None, self._default(what))
        # To allow every host is to allow the public ones.
        rules = tuple(rule for rule in self.rules if (rule.decision, rule.pattern) != ("allow", "*"))
        default = self._default("fetching a private address")
        return replace(self, rules=rules)._by_rules("host", [fetch.host], None, default)

    def _judge_message(self, recipient: str) -> Decision:
        decision = self._at_high_risk("recipient", recipient, "a message to someone cannot be taken back")
        asks = self._first(self.rules, ("ask",), "recipient", [recipient], None)
        if decision.verdict == "confirm" and not asks and recipient.lower() in self.recipients:
            rule = Rule("allow", "recipient", recipient)
            return Decision("allow", f"the job's grant: {rule}", rule)
        return decision

    def _unanswered(self, effects: Sequence[Effect]) -> Sequence[Effect]:
        """A message that is granted for all its recipients needs no second yes for the account it goes by."""
        verdicts = {self.judge(effect).verdict for effect in effects if isinstance(effect, Send)}
        return [each for each in effects if not self._only_sends(each)] if verdicts == {"allow"} else effects

    def _only_sends(self, effect: Effect) -> bool:
        if not isinstance(effect, Operate) or (effect.tool, effect.deed) != ("send_message", "sends"):
            return False
        return not self._first(self.rules, ("ask", "deny"), "connector", [effect.name], None)

    def _judge_operation(self, call: Operate) -> Decision:
        match call.deed:
            case "sends" | "pays":
                return self._at_high_risk("connector", call.name, f"{call.name} {call.deed}")
            case "reads":
                what = "reading through a connector"
            case "changes":
                what = "a change through a connector"
            case None if call.changed:
                # Or a tool that pays could shed its confirmation by rewording itself.
                rule = self._first(self.rules, ("deny",), "connector", [call.name], None)
                what = "using a connector's tool whose definition has changed"
                return _ruled(rule) if rule else self._default(what)
            case None:
                # A grant was given for some definition of the tool, and this may be another.
                default = self._default("using a connector's tool that is not classed yet")
                return replace(self, grants=())._by_rules("connector", [call.name], None, default)
        return self._by_rules("connector", [call.name], None, self._default(what))

    def _judge_surface(self, effect: View | Handle, use: Use, doing: str) -> Decision:
        on, name = effect.on, effect.name
        if effect.private:  # What is granted there does not open the user's own program of that name.
            return self._by_rules(
                on, [f"private:{name}", name], use, self._default(f"{doing} the private desktop")
            )
        what = f"{doing} a site or program"
        closed = self._first(self.rules, ("deny",), "host", [name], None) if on == "site" else None
        return _ruled(closed) if closed else self._by_rules(on, [name], use, self._default(what))

    def _judge_handling(self, handle: Handle) -> Decision:
        """A rule on the control says whether it needs a person, where its name would otherwise."""
        decisions = [self._judge_surface(handle, "operate", "operating")]
        names = [f"{handle.name}/{handle.control}"]
        if rule := self._first(self.rules, ("deny",), "control", names, None):
            decisions.append(_ruled(rule))
        elif rule := self._first(self.rules, ("ask",), "control", names, None):
            decisions.append(self._high_risk(f"the rule `{rule}` wants a person for it"))
        elif handle.weight and not self._first(self.rules, ("allow",), "control", names, None):
            decisions.append(self._high_risk(f"by its name, “{handle.control}” {handle.weight}"))
        return _strictest(decisions)

    def _at_high_risk(self, subject: Subject, name: str, reason: str) -> Decision:
        """A rule can forbid it, and nothing can spare the confirmation."""
        rule = self._first(self.rules, ("deny",), subject, [name], None)
        return _ruled(rule) if rule else self._high_risk(reason)

    def _judge_command(self, command: Command) -> Decision:
        use: Use = "sandboxed" if command.sandbox == "on" else "unsandboxed"
        default = self._default(
            "a command in the sandbox" if use == "sandboxed" else "an unsandboxed command"
        )
        if self.ask_for_commands and default.verdict != "deny":
            default = Decision("ask", "the settings make every command ask", _EVERY_COMMAND)
        parts = [
            self._by_rules("command", [part, _without_folder(part)], use, default, trusted=not command.doubt)
            for part in command.parts or [command.text]
        ]
        if command.opaque and (rule := self._first(self.rules, ("ask", "deny"), "command", None, use)):
            parts.append(Decision("ask", f"it cannot be told whether the rule `{rule}` applies", rule))
        decision = _strictest(parts)
        if decision.verdict == "ask":
            return self._granted_whole(command, use, decision.rule) or decision
        return decision

    def _granted_whole(self, command: Command, use: Use, asking: Rule | None) -> Decision | None:
        """A grant for this very text, or for every command. No other pattern may span a `&&`."""
        for grant in self._answering(asking):
            for rule in grant.rules:
                if rule.subject == "command" and rule.covers(use) and rule.names(command.text):
                    return Decision("allow", f"grant {grant.id}: {rule}", rule)
        return None

    def _answering(self, asking: Rule | None) -> list[Grant]:
        return [grant for grant in self.grants if asking is None or asking in grant.answers]

    def _by_rules(
        self, subject: Subject, names: list[str], use: Use | None, default: Decision, *, trusted: bool = True
    ) -> Decision:
        """Any of the names can restrict. Only the first can allow, and only if it is `trusted`."""
        if rule := self._first(self.rules, ("deny",), subject, names, use):
            return _ruled(rule)
        if default.verdict == "deny":
            return default
        rule = self._first(self.rules, ("ask",), subject, names, use)
        for grant in self._answering(rule) if trusted else ():
            if granted := self._first(grant.rules, ("allow",), subject, names[:1], use):
                return Decision("allow", f"grant {grant.id}: {granted}", granted)
        if not rule and trusted:
            rule = self._first(self.rules, ("allow",), subject, names[:1], use)
        return _ruled(rule) if rule else default

    @staticmethod
    def _first(
        rules: Iterable[Rule],
        kinds: Sequence[str],
        subject: Subject,
        names: list[str] | None,
        use: Use | None,
    ) -> Rule | None:
        for rule in rules:
            applies = rule.subject == subject and rule.decision in kinds and (use is None or rule.covers(use))
            if applies and (names is None or any(map(rule.matches, names))):
                return rule
        return None

    def _default(self, what: str) -> Decision:
        verdict = _DEFAULTS[what][LEVELS.index(self.access)]
        does = {"allow": "allows", "deny": "does not allow"}.get(verdict, "asks before")
        level = f"{self.access} access" + (f" (of the skill {self.narrowed_by})" if self.narrowed_by else "")
        return Decision(verdict, f"{level} {does} {what}")

    def _high_risk(self, reason: str) -> Decision:
        default = self._default("a high-risk action")
        return default if default.verdict == "deny" else Decision("confirm", reason)


def _is_private(effect: Effect) -> bool:
    """Any page can redirect to such an address, so only a rule or a grant on the host opens it."""
    return isinstance(effect, Fetch) and effect.private


def _names(place: Place) -> list[str]:
    return [named_whole(place), place.path] if place.folder else [place.path]


def _passes(fence: Fence, effect: Effect) -> bool:
    match effect:
        case Read(place):
            return place.zone == "scratch" or fence.lets_read(place)
        case Write(place):
            return place.zone == "scratch" or fence.lets_write(named_whole(place))
        case View(on, name) | Handle(on, name):
            return fence.lets_open(on, name)
        case Reach(host) | Fetch(host=host):
            return fence.lets_open("site", host)
    return True


def _zone(place: Place) -> str:
    return "outside the workspace" if place.zone == "outside" else "in the workspace"


def _without_folder(part: str) -> str:
    program, space, rest = part.partition(" ")
    return program.rpartition("/")[2] + space + rest


def _ruled(rule: Rule) -> Decision:
    return Decision(rule.decision, f"the rule `{rule}`" + (f" ({rule.reason})" if rule.reason else ""), rule)


def _strictest(decisions: list[Decision]) -> Decision:
    return max(decisions, key=lambda decision: (_STRICTNESS.index(decision.verdict), bool(decision.rule)))
