export const gridPath = (id, rest = "") => `grids/${encodeURIComponent(id)}${rest}`;

/** "#/grids/new" is the form, so a grid of that name is spelled another way. */
export const gridPlace = (id) => (id === "new" ? "#/grids/%6Eew" : `#/${gridPath(id)}`);
