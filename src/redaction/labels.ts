import type { Field } from './field.ts';

/** The words that lead up to a value and say what it is: "order no", "call me at", or the key `phoneNumber`. */
export interface Label {
  /** Lower case, with one space between words. */
  words: string;
  isKey: boolean;
}

const LOOK_BACK = 56;
const ESCAPE = /\\+(?:u[\da-f]{4}|[nrt])|%[\dA-F]{2}/g;

export const wordsOf = (text: string) =>
  text
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();

export function labelBefore(field: Field, position: number): Label {
  const before = field.decode(position - LOOK_BACK, position).replace(ESCAPE, ' ');
  let tailStart = before.length;
  while (tailStart > 0 && !/[\p{L}\d\]}]/u.test(before.charAt(tailStart - 1))) tailStart--;
  if (tailStart === 0) return { words: position <= LOOK_BACK ? field.keyWords : '', isKey: true };
  // A label reaches neither into another JSON string nor across a placeholder.
  const head = before.slice(0, tailStart);
  const phraseStart = Math.max(head.lastIndexOf('"'), head.lastIndexOf(']'), head.lastIndexOf('}')) + 1;
  return { words: wordsOf(head.slice(phraseStart)), isKey: /^\\*["']\s*:/.test(before.slice(tailStart)) };
}

const FILLER =
  'no|nr|num|numbers?|nummer|n[uú]mero|num[eé]ro|n[oº]|code|is|was|are|ist|es|est|[eéè]|to|at|on|under|as|now|its|it s|s|de|me|us|him|her|them';

/** A test for labels that end in one of these words, or in one of them and a few words such as "number is". */
export function endsWith(words: string, fillers = FILLER): RegExp {
  return new RegExp(`(?:^| )(?:${words})(?: (?:${fillers})){0,3}$`);
}

/** A test for labels that have one of these words among their last four. */
export function mentions(words: string): RegExp {
  return new RegExp(`(?:^| )(?:${words})(?: \\S+){0,3}$`);
}

/** Labels of numbers that name a thing, not a person. */
export const NAMES_A_THING = new RegExp(
  `${
    endsWith(
      'ids?|uuid|orders?|invoices?|inv|po|tracking|awb|waybill|parcel|shipment|ticket|case|ref|reference|confirmation|booking|' +
        'receipt|serial|sn|sku|part|item|model|product|isbn|issn|ean|upc|gtin|imei|barcode|row|record|req|request|job|run|build|' +
        'batch|lot|txn|transaction|trace|span|seed|hash|checksum|nonce|offset|count|total|sum|size|bytes|tokens|amount|balance|' +
        'timestamp|time|ts|epoch|created|version|error|pid|policy|claim|pedido|commande|bestellung|bestellnummer|rechnung|' +
        'rechnungsnummer|sendungsnummer|facture|factura|ordine',
      'no|nr|num|numbers?|nummer|n[uú]mero|num[eé]ro|code|is|was',
    ).source
  }|(?:单号|编号|注文番号|주문번호)\\S{0,2}$`,
);
