import type { Schemas } from "../../api/client";
import { words } from "../../words/language";

const titles: Record<string, string | undefined> = words({
  qwen: ["Qwen", "通义千问"],
  kimi: ["Kimi", "Kimi"],
  glm: ["GLM", "智谱 GLM"],
  doubao: ["Doubao", "豆包"],
  "openai-compatible": ["Another address", "其他地址"],
  local: ["An open model on this computer", "在本机运行开源模型"],
});

export const titleOf = (provider: Schemas["ProviderView"]) => titles[provider.name] ?? provider.title;

export const causes = words({
  key: ["The key is missing or was not accepted.", "密钥缺失或未被接受。"],
  billing: ["The account has no credit.", "账户余额不足。"],
  unreachable: ["No model answered at that address.", "该地址没有模型响应。"],
  busy: ["The provider is busy or failing. Try again shortly.", "服务繁忙或出错，请稍后再试。"],
  refused: [
    "The request was refused. Check the model's name and address.",
    "请求被拒绝，请检查模型名称和地址。",
  ],
});

export const said = words({
  overridden: [
    (names: readonly string[]) => `The environment sets ${names.join(", ")}, which counts instead.`,
    (names) => `环境变量 ${names.join("、")} 已设置，将优先生效。`,
  ],
  answers: ["The model answers.", "模型响应正常。"],
});
