import { words } from "../../words/language";

export const decisions = words({ allow: ["Allow", "允许"], ask: ["Ask", "询问"], deny: ["Deny", "禁止"] });

export const subjects = words({
  path: ["File or folder", "文件或文件夹"],
  host: ["Website or host", "网站或主机"],
  command: ["Command", "命令"],
  package: ["Package", "软件包"],
  connector: ["Connector", "连接器"],
  recipient: ["Recipient", "收件人"],
  tool: ["Tool", "工具"],
});

export const uses = words({
  read: ["Reading", "读取"],
  write: ["Writing", "写入"],
  sandboxed: ["In the sandbox", "沙箱内"],
  unsandboxed: ["Outside the sandbox", "沙箱外"],
});
