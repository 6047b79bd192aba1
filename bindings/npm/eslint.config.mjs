import shared from "../../web/eslint.config.mjs";

export default [
  ...shared,
  {
    files: ["example/**"],
    languageOptions: { globals: { window: "readonly", document: "readonly", fetch: "readonly" } },
  },
];
