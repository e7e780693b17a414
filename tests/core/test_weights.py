import pytest

from deskhand.core.weights import weight_of

NAMES = {
    "pays": "Pay now|Pay ¥120|ＰＡＹ|Place your order|Confirm payment|Checkout"
    "|立即支付|确认付款|提交订单|轉帳",
    "deletes": "Delete|deLete|btn_delete|De\u200blete|Move to Trash|Cancel my order"
    "|删 除|清空回收站|注销账号",
    "approves": "Approve|I agree|Sign contract|Confirm|同意|审批通过|驳回",
    "sends": "Send|sendMail|Submit|Reply all|Publish|发 送|提交|转发",
    "changes settings": "Save settings|Apply|Change my password|Turn off|保存设置|修改登录密码|应用",
    None: "|Sign in|Sign out|Search|Next|Cancel|Save|Sent|Payments|Deleted items|Purchase orders"
    "|Postcode|Forward"
    "|Apply filters|Remove filter|Settings|登录|注销|取消|查询|已发送|待审批|支付记录|付款方式|设置|应用中心",
}


@pytest.mark.parametrize("weight", NAMES)
def test_a_name_tells_what_a_control_does(weight):
    names = NAMES[weight].split("|")
    assert {name: weight_of(name) for name in names} == dict.fromkeys(names, weight)
