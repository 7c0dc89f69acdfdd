// Calls the HTTP API.

export const credentials = { token: localStorage.getItem("altext:token"), project: null };

export function rememberToken(token) {
  localStorage.setItem("altext:token", (credentials.token = token.replace(/[^!-~]/g, "")));
}

export class ApiError extends Error {
  /** `status` is 0 if nothing answered. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(method, path, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  if (credentials.token) headers.Authorization = `Bearer ${credentials.token}`;
  if (credentials.project) headers["Altext-Project"] = credentials.project;
  let response;
  try {
    const signal = AbortSignal.timeout(45_000);
    response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal, ...options });
  } catch {
    throw new ApiError(0, "The server does not answer. Is altext still running?");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The server answered with error ${response.status}.`);
}

export const send = async (...args) => (await request(...args)).json();

export function get(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return send("GET", given.length ? `${path}?${new URLSearchParams(given)}` : path);
}
