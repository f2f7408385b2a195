// Figures and times as people read them.
const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact" });
const money = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const dates = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at) => format.format(new Date(at));
};
const thisYear = dates({ day: "numeric", month: "short" });
const anyYear = dates({ day: "numeric", month: "short", year: "numeric" });
const RECENT_MILLIS = 300 * 86_400_000;

export const number = (n) => whole.format(n);
export const compact = (n) => short.format(n);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

export function dollars(amount) {
  if (amount === null) return "no price";
  return amount > 0 && amount < 0.005 ? "<$0.01" : money.format(amount);
}

/** A `+` says that some tokens have no price. */
export const cost = (figures) =>
  figures.cost_usd === null && !figures.tokens
    ? "no data"
    : dollars(figures.cost_usd) + (figures.unpriced_tokens && figures.cost_usd !== null ? "+" : "");

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds < 10 ? +seconds.toFixed(1) : Math.round(seconds)}s`;
  return minutes < 60 ? `${minutes}m` : `${number(Math.floor(minutes / 60))}h ${minutes % 60}m`;
}

export const day = (at) => (Date.now() - new Date(at) < RECENT_MILLIS ? thisYear : anyYear)(at);
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
/** The dates of so many days, of which the server's `today` is the last. */
export const lastDays = (days, today) =>
  calendar.formatRange(Date.parse(today) - (days - 1) * 86_400_000, Date.parse(today));
export const month = dates({ month: "short", year: "numeric" });
export const clock = dates({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const second = dates({
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});
export const moment = (at) => `${day(at)}, ${clock(at)}`;

/** A format for a session's times, which has the day too if the session spans several. */
export const timesIn = ({ started, ended }, time = clock) =>
  anyYear(started) === anyYear(ended) ? time : (at) => `${thisYear(at)}, ${time(at)}`;

export const titleOf = (session) => session.title || session.written_recap || session.recap;
export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
export const spaced = (name) => name.replace(/[-_]/g, " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
