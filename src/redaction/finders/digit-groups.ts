/** Pieces of patterns for numbers as people write them, over UTF-8 read as Latin-1. */

/** A space, or the no-break and thin spaces that models and word processors put in numbers. */
export const SPACE = String.raw`(?: |\xc2\xa0|\xe2\x80[\x89\xaf])`;
/** A hyphen, or a typographic hyphen or dash. */
export const DASH = String.raw`(?:-|\xe2\x80[\x90-\x93])`;
export const GAP = String.raw`(?:${SPACE}|${DASH}|\.)`;
/** The number stops here: it is not the start of an id, a decimal, a date or a time. */
export const END = String.raw`(?!\w|[-.:]\d|-[a-zA-Z\d]{1,12}-)`;

export const sticky = (source: string) => new RegExp(source, 'y');

export const digitsOf = (text: string) => text.replace(/\D/g, '');
