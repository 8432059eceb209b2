// Django's catalogue of translations is loaded as a plain script before the modules.

/** @typedef {Record<string, string | number>} Values */

const django =
  /** @type {{gettext(text: string): string, ngettext(one: string, many: string, count: number): string}} */ (
    Reflect.get(globalThis, "django")
  );

/**
 * @param {string} text
 * @param {Values} values
 */
const filled = (text, values) => text.replace(/%\((\w+)\)s/g, (_, name) => String(values[name]));

/**
 * @param {string} text
 * @param {Values} [values]
 */
export const gettext = (text, values = {}) => filled(django.gettext(text), values);

/**
 * @param {string} one
 * @param {string} many
 * @param {number} count
 */
export const ngettext = (one, many, count) => filled(django.ngettext(one, many, count), { count });
