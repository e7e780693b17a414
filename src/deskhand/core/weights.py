"""What working a control would do, as far as its name tells, in English or Chinese."""

import re
import unicodedata

from deskhand.core.effects import Weight

# The first that fits decides. English words stand whole, so "Sent", "Payments" and "Deleted" name no deed.
_WORDS: dict[Weight, tuple[str, str]] = {
    "pays": (
        "pay|prepay|buy|purchase(?! (order|histor|request))|check ?out|order now|book now|donate|transfer"
        "|withdraw|refund|remit|top ?up|recharge|subscribe|renew|upgrade|place (a )?bid"
        "|(place|confirm|submit|complete|make|send|authori[sz]e) (\\w+ )?"
        "(order|payment|purchase|booking|money)",
        "支付|付款|付费|付費|缴费|繳費|缴纳|购买|購買|下单|下單|(提交|确认|確認)(订单|訂單)|结算|結算|结账|結帳"
        "|转账|轉帳|轉賬|汇款|匯款|打款|还款|還款|充值|儲值|提现|提現|退款|捐款|捐赠|打赏|续费|續費|订阅|訂閱"
        "|预订|預訂|抢购|买入|卖出",
    ),
    "deletes": (
        "delete|remove|erase|destroy|discard|wipe|purge|uninstall|terminate|revoke|deactivate|unsubscribe"
        "|void|(move to|empty) (\\w+ )?(trash|bin)|clear (all|\\w* ?(data|history))"
        "|(cancel|close) (\\w+ )?(account|order|subscription|booking|membership|plan)",
        "删除|刪除|删掉|移除|清空|清除|销毁|銷毀|抹掉|丢弃|丟棄|卸载|卸載|解除安裝|作废|作廢|格式化|解散|解绑|退订"
        "|(注销|註銷)(账|帐|帳|賬)|取消(订单|訂單)|移[到至入](回收站|废纸篓|垃圾)",
    ),
    "approves": (
        "approve|authori[sz]e|accept|agree|confirm|grant|allow|reject|decline|merge|e-?sign"
        "|sign(?![ -]?(in|out|up|on)\\b)",
        "批准|核准|审批|審批|审核|審核|通过|通過|同意|授权|授權|确认|確認|接受|允许|允許|驳回|駁回|拒绝|拒絕"
        "|签署|簽署|签字|签章|盖章",
    ),
    "sends": (
        "send|resend|submit|post|publish|share|reply|invite|tweet|broadcast|sign ?up|register|apply now"
        "|forward (\\w+ )?(message|e?-?mail|to)",
        "发送|發送|傳送|发出|提交|送出|发布|發布|發佈|发表|發表|分享|回复|回覆|转发|轉發|轉寄|邀请|邀請|群发|上报"
        "|投递|报名|注册|註冊",
    ),
    "changes settings": (
        "(save|apply|change|update|reset|restore|set) (\\w+ ){0,2}"
        "(settings?|preferences|configuration|password|permissions?|defaults|e?-?mail|role|owner|changes)"
        "|apply$|enable|disable|turn (on|off)|factory reset|install|make (\\w+ )?(public|admin|owner)",
        "(保存|儲存|应用|套用|修改|更改|變更|变更|更新|重置|重設|恢复).{0,4}(设置|設定|配置|密码|密碼|权限|權限|默认|更改)"
        "|^(应用|套用)$|启用|啟用|禁用|停用|恢复出厂|安装|安裝",
    ),
}
_PATTERNS = {
    weight: re.compile(rf"(?<![a-z])({english})(?![a-z])|{chinese}")
    for weight, (english, chinese) in _WORDS.items()
}
# Chinese has no endings that tell a deed from a list of such deeds.
_NO_DEED = re.compile(
    r"[已待未](支付|付款|删除|刪除|发送|發送|提交|发布|审批|審批|审核|審核|确认|確認|通过|回复)"
    r"|(支付|付款|购买|转账|充值|退款|删除|发送|提交|审批|审核)(记录|記錄|历史|明细|详情|方式|时间|日期|状态|列表|中心|人)"
    r"|(remove|clear|清除|清空) ?(all )?(filters?|search|formatting|筛选|搜索|格式)"
    r"|(submit|提交) ?(search|查询|搜索)"
)
_BETWEEN_CHINESE = re.compile(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])")


def weight_of(control_name: str) -> Weight | None:
    names = [_NO_DEED.sub(" ", _plain(each)).strip() for each in (control_name, control_name.casefold())]
    return next((weight for weight, pattern in _PATTERNS.items() if any(map(pattern.search, names))), None)


def _plain(name: str) -> str:
    """Buttons are written `删 除`, `ＰＡＹ`, `sendMail` and `btn_delete`, too."""
    shown = "".join(c for c in unicodedata.normalize("NFKC", name) if unicodedata.category(c) != "Cf")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", shown).casefold().split()
    return _BETWEEN_CHINESE.sub("", " ".join(words))
