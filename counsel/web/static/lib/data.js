// A component's data: fetched when its address changes, and again when the server says so.
import { call } from "./api.js";
import { changes, onRecord, pause } from "./live.js";
import { useEffect, useLayoutEffect, useRef, useState } from "./ui.js";

const SLOW_MILLIS = 300;
const MOST_REST_MILLIS = 5000;
const LATE_MILLIS = 1100; // The server gives times in whole seconds.

/** Wrap an async job so that calls made while it runs become one more run. */
export function coalesced(job) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await job();
    }
    running = false;
  };
}

/**
 * It follows everything. Only the record and the advice change often, so `concerns` can say which
 * of those changes matter. The old data stays while the new is on its way, so that nothing jumps.
 */
export function useData(path, concerns = onRecord) {
  const [state, setState] = useState({});
  const latest = useRef({});
  latest.current.concerns = concerns;
  useLayoutEffect(() => {
    if (!path) return undefined;
    let wanted = true;
    let [asked, shown] = [0, 0];
    let took = 0;
    async function load() {
      const mine = ++asked;
      const answer = await call(path).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (wanted && mine > shown) {
        shown = mine;
        setState((old) => ({ ...(old.path === path ? after(old, answer) : answer), path }));
      }
    }
    const first = (latest.current.reload = load)();
    const update = coalesced(async () => {
      await first;
      // What was slow to work out, such as a huge session's summary, gives way to what is quick.
      if (took > SLOW_MILLIS) await pause(Math.min(2 * took, MOST_REST_MILLIS));
      const begun = performance.now();
      if (wanted) await load();
      took = performance.now() - begun;
    });
    const stop = changes.on((change) => (change.others || latest.current.concerns(change)) && update());
    return () => {
      wanted = false;
      stop();
    };
  }, [path]);
  return { ...state, stale: state.path !== path, reload: () => latest.current.reload() };
}

/** When the server has gone away or is busy, what it last said is still worth showing. */
function after({ data }, answer) {
  const status = answer.error && (answer.error.status ?? 0);
  if (!data || !answer.error || (status > 0 && status < 500)) return answer;
  return { data, failure: status ? answer.error : null };
}

/** Run `job` when the next of these times has passed. */
export function useAlarm(times, job) {
  const next = Math.min(...times.map(Date.parse).filter((at) => at > Date.now() - LATE_MILLIS));
  useEffect(() => {
    const wait = next + LATE_MILLIS - Date.now();
    const timer = wait < 2 ** 31 && setTimeout(job, wait);
    return () => clearTimeout(timer);
  }, [next]);
}

/** A change that the user asks for: a function to make it, whether it is under way, and its error. */
export function useAction(job) {
  const [state, setState] = useState({ busy: false });
  // The state is a moment behind, which is time enough for a second press.
  const running = useRef(false);
  async function act(...given) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    setState(
      await job(...given).then(
        () => ({ busy: false }),
        (error) => ({ busy: false, error }),
      ),
    );
    running.current = false;
  }
  return [act, state];
}
