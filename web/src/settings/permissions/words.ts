import { words } from "../../words/language";

export const decisions = words({ allow: ["Allow", "允许"], ask: ["Ask", "询问"], deny: ["Deny", "禁止"] });

export const subjects = words({
  path: ["File or folder", "文件或文件夹"],
  host: ["Host", "主机"],
  site: ["Site in the browser", "浏览器中的网站"],
  program: ["Desktop program", "桌面程序"],
  window: ["Window of a program", "程序窗口"],
  control: ["Button or other control", "按钮等控件"],
  command: ["Command", "命令"],
  package: ["Package", "软件包"],
  connector: ["Connector", "连接器"],
  credential: ["Stored credential", "已保存的凭据"],
  recipient: ["Recipient", "收件人"],
  tool: ["Tool", "工具"],
});

export const uses = words({
  read: ["Reading", "读取"],
  write: ["Writing", "写入"],
  operate: ["Operating", "操作"],
  model: ["Sending what it shows to a model", "把显示的内容发给模型"],
  sandboxed: ["In the sandbox", "沙箱内"],
  unsandboxed: ["Outside the sandbox", "沙箱外"],
});
