import { words } from "./language";

/** One word for one thing, throughout the app. */
export const common = words({
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  save: ["Save", "保存"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  retry: ["Try again", "重试"],
  loading: ["Loading", "正在加载"],
  unreachable: [
    "Deskhand is not running. Start it again, and this page carries on.",
    "Deskhand 未在运行。重新启动后，此页面会自动恢复。",
  ],
});

export const states = words({
  pending: ["Pending", "排队中"],
  running: ["Running", "运行中"],
  waiting_user: ["Waiting for you", "等你处理"],
  completed: ["Completed", "已完成"],
  failed: ["Failed", "失败"],
  cancelled: ["Stopped", "已停止"],
});

export const modes = words({
  agent: ["Work", "工作"],
  ask: ["Ask", "问答"],
  plan: ["Plan", "计划"],
  chat: ["Chat", "聊天"],
});

export const accessLevels = words({
  read_only: ["Read only", "只读"],
  workspace: ["Workspace", "工作区"],
  full: ["Full access", "完全访问"],
});

export const changes = words({
  created: ["Created", "新建"],
  modified: ["Modified", "修改"],
  deleted: ["Deleted", "删除"],
  moved: ["Moved", "移动"],
});

export const outcomes = words({
  done: ["Done", "完成"],
  failed: ["Failed", "失败"],
  denied: ["Denied", "已拒绝"],
  undone: ["Undone", "已撤销"],
  unknown: ["Outcome unknown", "结果未知"],
});

const tools: Record<string, string | undefined> = words({
  read_file: ["Read", "读取"],
  search_files: ["Search", "搜索"],
  write_file: ["Write", "写入"],
  edit_file: ["Edit", "编辑"],
  run_command: ["Run", "运行"],
  deliver: ["Check and deliver", "检查并交付"],
  ask_user: ["Ask you", "提问"],
  update_todos: ["Update to-dos", "更新待办"],
  load_skill: ["Load skill", "加载技能"],
  load_connector: ["Load connector", "加载连接器"],
  propose_plan: ["Propose a plan", "提出计划"],
  web_search: ["Search the web", "搜索网页"],
  web_fetch: ["Fetch", "获取网页"],
  browser_open: ["Open", "打开网页"],
  browser_act: ["Act in the page", "操作页面"],
  browser_read: ["Read the page", "查看页面"],
  delegate: ["Delegate", "委派"],
  list_experts: ["List experts", "查看专家"],
  install_packages: ["Install", "安装"],
  remember: ["Remember", "记住"],
  forget: ["Forget", "删除记忆"],
  recall: ["Search memory", "查找记忆"],
  edit_expert: ["Change its persona or rules", "修改人设或规则"],
  read_feishu_minutes: ["Read Feishu Minutes", "读取飞书妙记"],
  search_mail: ["Search mail", "搜索邮件"],
  read_message: ["Read mail", "阅读邮件"],
  save_attachment: ["Save attachment", "保存附件"],
  draft_message: ["Draft mail", "起草邮件"],
  send_message: ["Send a message", "发送消息"],
  list_recipients: ["List recipients", "列出收件人"],
  list_events: ["List events", "查看日程"],
  create_event: ["Add event", "添加日程"],
  change_event: ["Change event", "修改日程"],
  delete_event: ["Delete event", "删除日程"],
  desktop_windows: ["List windows", "列出窗口"],
  desktop_open: ["Open a program", "打开程序"],
  desktop_look: ["Look at a window", "查看窗口"],
  desktop_act: ["Act in a window", "操作窗口"],
  start_recording: ["Start recording", "开始录音"],
  get_recording: ["Get the transcript", "获取转写稿"],
  stop_recording: ["Stop recording", "停止录音"],
  take_over: ["Takeover", "接管"],
  by_hand: ["You", "你的操作"],
  create_cron_job: ["Make a schedule", "新建定时任务"],
  list_cron_jobs: ["List schedules", "查看定时任务"],
  get_cron_job: ["Look at a schedule", "查看定时任务详情"],
  update_cron_job: ["Change a schedule", "修改定时任务"],
  delete_cron_job: ["Delete a schedule", "删除定时任务"],
  undo: ["Undo", "撤销"],
  replay_skill: ["Replay a skill", "回放技能"],
  need_file: ["Look for", "查找文件"],
  need_program: ["Look for a program", "查找程序"],
  check: ["Check", "检查"],
});

export const toolName = (tool: string) =>
  (Object.hasOwn(tools, tool) && tools[tool]) || tool.replace(/^mcp__(.+?)__/, "$1 · ");
