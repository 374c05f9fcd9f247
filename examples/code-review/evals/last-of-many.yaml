description: Attention. A helper is adopted in 64 files, and only the last one gets it wrong.
args: staged
files:
  lib/time.js: |
    export const seconds = (n) => n * 1000;
    export const minutes = (n) => seconds(n * 60);
  "clients/{billing,catalog,mail,search}/region{1..8}.js": |
    export function fetchStatus(http, url) {
      return http.get(url, { timeout: 30 * 1000 });
    }
  "jobs/{cleanup,export,index}/shard{1..8}.js": |
    export function schedule(timers, job) {
      return timers.setInterval(job, 15 * 60 * 1000);
    }
  "pages/panel{1..7}.js": |
    export function hideLater(timers, banner) {
      return timers.setTimeout(() => banner.hide(), 5000);
    }
  web/token.js: |
    export function resetToken(id, now) {
      return { id, expires: now + 600000 };
    }
change:
  "clients/{billing,catalog,mail,search}/region{1..8}.js": |
    import { seconds } from "../../lib/time.js";

    export function fetchStatus(http, url) {
      return http.get(url, { timeout: seconds(30) });
    }
  "jobs/{cleanup,export,index}/shard{1..8}.js": |
    import { minutes } from "../../lib/time.js";

    export function schedule(timers, job) {
      return timers.setInterval(job, minutes(15));
    }
  "pages/panel{1..7}.js": |
    import { seconds } from "../lib/time.js";

    export function hideLater(timers, banner) {
      return timers.setTimeout(() => banner.hide(), seconds(5));
    }
  web/token.js: |
    import { minutes } from "../lib/time.js";

    export function resetToken(id, now) {
      return { id, expires: now + minutes(600) };
    }
defects:
  - id: expiry
    severity: critical
    sites: ["web/token.js:4-4"]
    statement: 600000 ms is ten minutes, and minutes(600) is ten hours, so a reset token stays valid sixty times as long.
