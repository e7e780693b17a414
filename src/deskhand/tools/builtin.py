"""Every built-in tool, in the order in which the model is offered them."""

from deskhand.harness.tool import Tool
from deskhand.tools.browser import BrowserAct, BrowserOpen, BrowserRead
from deskhand.tools.checks import Check
from deskhand.tools.commands import CheckCommand, RunCommand
from deskhand.tools.delegation import Delegate, ListExperts
from deskhand.tools.deliver import Deliver
from deskhand.tools.desktop import DesktopAct, DesktopLook, DesktopOpen, DesktopWindows
from deskhand.tools.dialogue import AskUser, ProposePlan, UpdateTodos
from deskhand.tools.experts import EditExpert
from deskhand.tools.files import EditFile, ReadFile, SearchFiles, WriteFile
from deskhand.tools.mail.calendar import ChangeEvent, CreateEvent, DeleteEvent, ListEvents
from deskhand.tools.mail.reading import ReadMessage, SaveAttachment, SearchMail
from deskhand.tools.mail.writing import DraftMessage
from deskhand.tools.memory import Forget, Recall, Remember
from deskhand.tools.messages import ListRecipients, SendMessage
from deskhand.tools.minutes import ReadFeishuMinutes
from deskhand.tools.packages import InstallPackages
from deskhand.tools.recordings import GetRecording, StartRecording, StopRecording
from deskhand.tools.replay import NeedFile, NeedProgram, ReplaySkill
from deskhand.tools.schedules import CreateCronJob, DeleteCronJob, GetCronJob, ListCronJobs, UpdateCronJob
from deskhand.tools.skills import LoadSkill
from deskhand.tools.takeover import TakeOver
from deskhand.tools.undo import Undo
from deskhand.tools.web import WebFetch, WebSearch

_ALL: tuple[type[Tool], ...] = (
    ReadFile,
    SearchFiles,
    WriteFile,
    EditFile,
    RunCommand,
    CheckCommand,
    InstallPackages,
    Deliver,
    AskUser,
    UpdateTodos,
    LoadSkill,
    WebSearch,
    WebFetch,
    *(BrowserOpen, BrowserAct, BrowserRead),
    ProposePlan,
    Remember,
    Forget,
    Recall,
    EditExpert,
    Delegate,
    ListExperts,
    *(DesktopWindows, DesktopOpen, DesktopLook, DesktopAct),
    *(SearchMail, ReadMessage, SaveAttachment, DraftMessage, SendMessage, ListRecipients),
    *(ListEvents, CreateEvent, ChangeEvent, DeleteEvent),
    ReadFeishuMinutes,
    *(StartRecording, GetRecording, StopRecording),
    TakeOver,
    CreateCronJob,
    ListCronJobs,
    GetCronJob,
    UpdateCronJob,
    DeleteCronJob,
    Undo,
    Check,
    *(ReplaySkill, NeedFile, NeedProgram),
)
TOOLS = {tool.name(): tool for tool in _ALL}
