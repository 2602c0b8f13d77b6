// Addresses on this server, which a proxy may have put under a path prefix.

const SITE_ROOT = new URL("..", import.meta.url);

/** `path` starts with a slash, as it does in the manual. */
export const sitePath = (path) => SITE_ROOT.pathname + path.slice(1);
export const siteLink = (path) => SITE_ROOT.origin + sitePath(path);

/** The id in this page's address, as in `/games/ID` or `/tournaments/ID/hall`. */
export const pageId = () => location.pathname.slice(SITE_ROOT.pathname.length).split("/")[1];
