import stringWidth = require('string-width');

// Nearly all text is plain, and measuring it properly costs more than all the rest of drawing a table.
export = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));
