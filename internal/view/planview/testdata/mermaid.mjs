// Reads a JSON list of diagrams, and prints for each the error of Mermaid's own parser, or "".
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * @param {string} file under the node_modules folder that the first argument names
 * @returns {Promise<any>}
 */
const load = (file) => import(pathToFileURL(join(process.argv[2], file)).href);

const { JSDOM } = await load("jsdom/lib/api.js");
const { window } = new JSDOM("");
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await load("mermaid/dist/mermaid.core.mjs");

/** @type {string[]} */
const diagrams = JSON.parse(readFileSync(0, "utf8"));
/** @type {string[]} */
const findings = [];
for (const text of diagrams) {
  try {
    await mermaid.parse(text);
    findings.push("");
  } catch (error) {
    findings.push(String(error));
  }
}
console.log(JSON.stringify(findings));
