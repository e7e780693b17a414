import { words } from "../../words/language";

export const kinds = words({
  login: ["Login for the browser", "浏览器登录"],
  header: ["Token for an API", "API 令牌"],
  exchange: ["My own sign-in", "我自己的登录身份"],
  client: ["OAuth client", "OAuth 客户端"],
});

export const environments = words({
  development: ["Development", "开发环境"],
  staging: ["Staging", "预发布环境"],
  production: ["Production", "生产环境"],
});
