// The chosen event. It is known by its id, since one that arrives late can change its place.
import { amend } from "../lib/router.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../lib/ui.js";

// Browsers limit how often the address may change, and a held key is faster than that.
const SETTLE_MILLIS = 200;

/** `cited` is the id in the address. `turn` changes only when another event is chosen. */
export function useSelection(pages, cited) {
  const [chosen, setChosen] = useState(null); // {place, event, turn}
  const [error, setError] = useState(null);
  const known = useRef(null);
  const finding = useRef(null);
  function choose(place, event = pages.surelyAt(place)) {
    finding.current = null;
    setChosen({ place, event, turn: Symbol() });
  }
  const id = chosen?.event?.id;
  const current = chosen && {
    ...chosen,
    ...(id ? pages.held(id) : { event: pages.surelyAt(chosen.place) }),
  };

  useLayoutEffect(() => {
    if (known.current?.pages === pages && known.current.id === cited) return;
    const mine = (known.current = { pages, id: cited });
    setChosen(null);
    setError(null);
    if (!cited) return;
    const show = (found) =>
      known.current === mine && found && setChosen({ ...found, turn: Symbol() });
    pages.find(cited).then(show, setError);
  }, [pages, cited]);

  useLayoutEffect(() => {
    if (current && (current.event !== chosen.event || current.place !== chosen.place)) {
      setChosen((now) => (now === chosen ? current : now));
    }
  });
  // Out of view, its page is not fetched again.
  useLayoutEffect(() => {
    if (!id) return;
    const mine = (finding.current = pages.find(id).catch(() => null));
    mine.then((found) => {
      if (finding.current === mine) finding.current = null;
      setChosen((now) => (found && now?.event?.id === id ? { ...now, ...found } : now));
    });
  }, [pages.total]);
  /** `to` gives a place from the chosen one, which may still be on its way from the server. */
  function step(to) {
    if (!finding.current) return choose(to(current?.place));
    return finding.current.then((found) => choose(to((found ?? current)?.place)));
  }

  useEffect(() => {
    if (!id) return undefined;
    const timer = setTimeout(() => {
      if (known.current.id === id) return;
      known.current = { pages, id };
      amend({ event: id });
    }, SETTLE_MILLIS);
    return () => clearTimeout(timer);
  }, [id]);

  return { chosen: current, choose, step, error };
}
