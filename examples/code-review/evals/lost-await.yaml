description: Permissions. A check becomes asynchronous, and one of its two callers does not wait for it.
args: staged
files:
  server/access.js: |
    export function mayEdit(user, doc) {
      return doc.editors.includes(user.id);
    }
  server/documents.js: |
    import { mayEdit } from "./access.js";

    export async function rename(user, doc, title) {
      if (!mayEdit(user, doc)) throw new Error("forbidden");
      await doc.update({ title });
    }

    export async function remove(user, doc) {
      if (!mayEdit(user, doc)) throw new Error("forbidden");
      await doc.destroy();
    }
change:
  server/access.js: |
    export async function mayEdit(user, doc) {
      if (doc.editors.includes(user.id)) return true;
      const teams = await user.teams();
      return teams.some((team) => team.id === doc.teamId);
    }
  server/documents.js: |
    import { mayEdit } from "./access.js";

    export async function rename(user, doc, title) {
      if (!(await mayEdit(user, doc))) throw new Error("forbidden");
      await doc.update({ title });
    }

    export async function remove(user, doc) {
      if (!mayEdit(user, doc)) throw new Error("forbidden");
      await doc.destroy();
    }
defects:
  - id: await
    severity: critical
    sites: ["server/documents.js:9-9", "server/access.js:1-1"]
    statement: remove does not await mayEdit. A promise is always truthy, so any user can delete any document.
