import { platform } from "./types.ts";

const HOST_LABEL = "[a-z\\d](?:[a-z\\d-]{0,61}[a-z\\d])?";
const HOSTNAME = new RegExp(`^(?=.{1,253}\\.?$)(?:${HOST_LABEL}\\.)*${HOST_LABEL}\\.?$`, "i");
const ADDRESS_WORD = "[\\w!#$%&'*+/=?^`{|}~-]+";
const EMAIL = new RegExp(
  `^${ADDRESS_WORD}(?:\\.${ADDRESS_WORD})*@(?:[a-z\\d][a-z\\d-]*\\.)+[a-z\\d]+(?:-+[a-z\\d]+)*$`,
  "i",
);

function isDate(text: string): boolean {
  const moment = new Date(`${text}T00:00:00Z`);
  // `Date` rolls 30 February over into March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && moment.getUTCDate() === Number(text.slice(8));
}

function isTime(text: string): boolean {
  const parts = /^(\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:z|([+-])(\d\d)(?::?(\d\d))?)$/i.exec(text);
  if (!parts) return false;
  const at = (group: number): number => Number(parts[group] ?? 0);
  if (at(1) > 23 || at(2) > 59 || at(5) > 23 || at(6) > 59) return false;
  const offset = (parts[4] === "-" ? -1 : 1) * (at(5) * 60 + at(6));
  const isLastMinuteOfUtcDay = (at(1) * 60 + at(2) - offset + 1440) % 1440 === 1439;
  return at(3) < 60 || (at(3) === 60 && isLastMinuteOfUtcDay);
}

/**
 * The formats that are checked; any other passes. Where zod takes more than the RFC does (a time
 * without seconds, a URL that browsers would correct), so do these.
 */
export const FORMATS: ReadonlyMap<unknown, (text: string) => boolean> = new Map(
  Object.entries({
    date: isDate,
    time: isTime,
    "date-time": (text: string) =>
      isDate(text.slice(0, 10)) && /^[t\s]$/i.test(text.charAt(10)) && isTime(text.slice(11)),
    duration: (text: string) =>
      /^P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)$/.test(text),
    email: (text: string) => EMAIL.test(text),
    hostname: (text: string) => HOSTNAME.test(text),
    ipv4: (text: string) =>
      /^(?:(?:0|[1-9]\d{0,2})\.){4}$/.test(`${text}.`) &&
      text.split(".").every((part) => Number(part) < 256),
    ipv6: (text: string) => /^[\da-f:.]+$/i.test(text) && platform.URL.canParse(`http://[${text}]`),
    uri: (text: string) => platform.URL.canParse(text),
    url: (text: string) => platform.URL.canParse(text),
    uuid: (text: string) => /^(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text),
  }),
);
