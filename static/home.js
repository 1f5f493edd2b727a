// Puts the way-in page into the reader's language, and keeps its line on this node's health true.

import { Doorstep } from "/static/doorstep.js";
import { language, switchLanguage, t } from "/static/kit/words.js";

const CHECK_EVERY_MS = 10_000;

async function health() {
  try {
    const { redis } = await new Doorstep().get("/readyz");
    if (redis) return ["good", t("This node is ready.", "此节点已就绪。")];
    return ["fair", t("This node is serving, but Redis is out of reach.", "此节点正在服务，但连不上 Redis。")];
  } catch (problem) {
    return ["bad", `${t("This node is not ready.", "此节点尚未就绪。")} ${problem.detail}`];
  }
}

async function check() {
  const line = document.getElementById("health");
  const [tone, words] = await health();
  line.dataset.tone = tone;
  if (line.textContent !== words) line.textContent = words;
  setTimeout(check, CHECK_EVERY_MS);
}

if (language === "zh") {
  for (const element of document.querySelectorAll("[data-zh]")) element.textContent = element.dataset.zh;
}
document.getElementById("language").addEventListener("click", switchLanguage);
check();
