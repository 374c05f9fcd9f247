description: Arithmetic. Two separate slips in one small function each.
args: staged
files:
  src/paging.ts: |
    export const PAGE_SIZE = 25;
change:
  src/paging.ts: |
    export const PAGE_SIZE = 25;

    /** The number of pages that it takes to show all items. */
    export function pageCount(items: number): number {
      return Math.floor(items / PAGE_SIZE);
    }

    /** The items of a page. The first page is 1. */
    export function page<T>(items: T[], number: number): T[] {
      const start = (number - 1) * PAGE_SIZE;
      return items.slice(start, start + PAGE_SIZE - 1);
    }
defects:
  - id: last-page
    severity: warning
    sites: ["src/paging.ts:5-5"]
    statement: pageCount rounds down, so a last page that is not full is not counted.
  - id: last-item
    severity: warning
    sites: ["src/paging.ts:11-11"]
    statement: The end of slice is exclusive, so subtracting 1 drops the last item of every full page.
