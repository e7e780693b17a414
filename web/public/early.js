// Runs before anything is drawn, so that the first frame has the user's theme and language.
{
  const root = document.documentElement;
  const chosen = localStorage.getItem("mantine-color-scheme-value");
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.mantineColorScheme = chosen === "dark" || chosen === "light" ? chosen : usual;
  root.lang = /^"?zh/.test(localStorage.getItem("deskhand.language") ?? navigator.language) ? "zh-CN" : "en";

  const colourTitleBar = () => {
    const colour = root.dataset.mantineColorScheme === "dark" ? "#20201f" : "#ffffff";
    document.querySelector("meta[name=theme-color]").content = colour;
  };
  colourTitleBar();
  new MutationObserver(colourTitleBar).observe(root, { attributeFilter: ["data-mantine-color-scheme"] });
}
