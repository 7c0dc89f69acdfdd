export const number = (value) => Math.round(value).toLocaleString("en");

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export function ago(time) {
  const seconds = Date.now() / 1000 - time;
  if (seconds < 60) return "just now";
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)} h ago`;
  return new Date(1000 * time).toLocaleDateString();
}
