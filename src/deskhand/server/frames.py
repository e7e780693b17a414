"""The empty page in which the app shows someone's HTML.

It has an origin of its own, by its own policy and not only by the app's `sandbox` attribute. It is served,
since a frame made from a string or a blob would inherit the app's policy, and run no script.
"""

from starlette.responses import HTMLResponse

# Only HTTPS: Deskhand itself, and most else on this computer and its network, speaks plain HTTP.
FRAMES = {"frame-offline.html": "", "frame-online.html": " https:"}

_PAGE = """<!doctype html>
<title>Preview</title>
<script>
addEventListener("message", ({ source, data }) => {
  if (source !== parent || parent === window || typeof data !== "string") return;
  const app = parent;
  document.open();
  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (blockedURI.startsWith("https:")) app.postMessage("blocked", "*");
  }, true);
  addEventListener("keydown", ({ key }) => key === "Escape" && app.postMessage("escape", "*"));
  addEventListener("click", (event) => {
    if (event.target.closest?.('a[href]:not([href^="#"], [href^="javascript:"])')) event.preventDefault();
  });
  document.write(data);
  document.close();
});
</script>
"""


def frame(name: str) -> HTMLResponse:
    policy = (
        "sandbox allow-scripts; "
        f"default-src 'unsafe-inline' 'unsafe-eval' data: blob:{FRAMES[name]}; "
        "object-src 'none'; form-action 'none'; frame-ancestors 'self'"
    )
    return HTMLResponse(_PAGE, headers={"content-security-policy": policy, "x-dns-prefetch-control": "off"})
