import { type MouseEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import { type Feed, reachesTheEnd } from "./feed";
import type { CardPage } from "./shapes";

const NEAR_AN_END = 600;
const AT_THE_BOTTOM = 4;
const CLOSE_TO_THE_BOTTOM = 60;

const below = (box: HTMLElement) => box.scrollHeight - box.clientHeight - box.scrollTop;
const cardIn = (box: HTMLElement, n: number) => box.querySelector<HTMLElement>(`[data-card="${n}"]`);

/** Stays at the bottom until the user scrolls up, loads more at either end, and goes to the focus. */
export function useScrolling(feed: Feed, page: CardPage) {
  const scroller = useRef<HTMLElement>(null);
  const stuck = useRef(!page.focus);
  const lastTop = useRef(0);
  const head = useRef({ n: 0, top: 0 });
  const [away, setAway] = useState(false);
  const first = page.cards[0]?.n ?? 0;

  async function toLatest() {
    const shown = feed.page.get();
    if (shown && !reachesTheEnd(shown)) await feed.open();
    stuck.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const settle = () => {
      if (stuck.current) box.scrollTop = box.scrollHeight;
      else if (below(box) < AT_THE_BOTTOM) stuck.current = reachesTheEnd(feed.page.get() as CardPage);
      lastTop.current = box.scrollTop;
      setAway(below(box) > CLOSE_TO_THE_BOTTOM);
    };
    const observer = new ResizeObserver(settle);
    for (const each of [box, ...box.children]) observer.observe(each);
    return () => observer.disconnect();
  }, [feed]);

  // Safari does not anchor scrolling, so what is put in above is made up for here.
  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const former = cardIn(box, head.current.n);
    if (former) box.scrollTop += former.offsetTop - head.current.top;
    head.current = { n: first, top: cardIn(box, first)?.offsetTop ?? 0 };
  }, [first]);

  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const card = page.around && page.focus && cardIn(box, page.focus);
    stuck.current = !card;
    if (!card) return void box.scrollTo({ top: box.scrollHeight });
    const target = card.querySelector<HTMLElement>("[aria-current]") ?? card;
    target.scrollIntoView({ block: target.offsetHeight > innerHeight / 2 ? "start" : "center" });
  }, [page.around, page.focus]);

  const said = useRef(page.now.said);
  useEffect(() => {
    if (page.now.said > said.current) void toLatest();
    said.current = page.now.said;
  });

  function onScroll() {
    const box = scroller.current as HTMLElement;
    const [up, whole] = [box.scrollTop < lastTop.current, reachesTheEnd(page)];
    lastTop.current = box.scrollTop;
    if (up && below(box) > AT_THE_BOTTOM) stuck.current = false;
    if (!up && below(box) < CLOSE_TO_THE_BOTTOM) stuck.current = whole;
    setAway(!stuck.current && below(box) > CLOSE_TO_THE_BOTTOM);
    if (up && first > 1 && box.scrollTop < NEAR_AN_END) void feed.earlier();
    if (!up && !whole && below(box) < NEAR_AN_END) void feed.later();
  }

  /** What the user unfolds is not to be scrolled away from them. */
  function onClickCapture({ target }: MouseEvent) {
    if ((target as Element).closest('[aria-expanded="false"]:not([aria-haspopup])')) stuck.current = false;
  }

  return { box: { ref: scroller, onScroll, onClickCapture }, away: away || !reachesTheEnd(page), toLatest };
}
