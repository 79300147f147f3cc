/** Each fake host's line to its command, by the number of the host's copy of the pack. */
export const lines = new Map();
