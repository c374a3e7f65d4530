const secretName =
  /TOKEN(?!S|IZER)|SECRET(?!AR)|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:API|ACCESS|ACCOUNT|PRIVATE)KEY|(?:^|_)(?:KEY|PASS|PWD(?<=_PWD)|AUTH|AUTHORIZATION|BEARER|JWT|PAT|COOKIE|DSN|WEBHOOK|HEADERS|SIG)(?:_|$)/;

// These say where a secret is, or how it is used.
const harmlessName =
  /_(?:FILE|PATH|DIR|SOCK|HOST|PORT|DOMAIN|REGION|MODE|TYPE|METHOD|PROVIDER|SOURCE|HELPER|NAME|ENV|ENV_VAR|PREFIX|STDIN|ENABLED|LIMIT|TTL|TIMEOUT)$|(?:AUTH|TOKEN)_(?:URL|URI|ENDPOINT)$|(?:CACHE|CONFIG|ENV|FOREIGN|ISSUE|PARTITION|PRIMARY|PROJECT|PUBLIC|SORT|STORAGE(?<=LOCAL_STORAGE))_KEY/;

/** Whether a variable, flag, header or JSON key of this name holds a secret: `API_KEY`, `--api-key` or `apiKey`. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])|\W/g, '_')
    .replace(/^_+/, '')
    .toUpperCase();
  return secretName.test(words) && !harmlessName.test(words);
}

const reference = /^\$(?:[{(]|[A-Z_\d]+$|[a-z_]+$)|^%(?:s|\w+%)$|^[<{[(`]/;
const placeholder =
  /^(?:your|example|dummy|placeholder)[-_]|^(?:postgres(?:ql)?|password|changeme|rabbitmq|keycloak|localhost|undefined|disabled|required|optional|development|production|placeholder|x+|\*+)$/i;

/** Whether a value that was found in text only stands in for a secret, as `$TOKEN`, `<key>` and `changeme` do. */
export const isStandIn = (value: string): boolean => reference.test(value) || placeholder.test(value);

/** Whether a value has the digits and letters of a generated key, as words and names in code seldom do. */
export const looksGenerated = (value: string): boolean =>
  value.length >= 16 && /\d/.test(value) && /[a-z]/i.test(value);

/** Whether a value reads as a word, or as a name or a call in code, such as `request.authToken`. */
export const looksLikeWords = (value: string): boolean =>
  /^[A-Z]?[a-z]{1,14}(?:(?:[._][A-Z]?|[A-Z])[a-z]{1,14}){0,6}(?:\(.*|[.:)`]*)$/.test(value);
