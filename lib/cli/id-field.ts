/** The flag and help of `--id-field`, for each command that reads a dataset. */
export const ID_FIELD_OPTION = [
  '--id-field <name>',
  'the field that names each case, or "none", as idField in the suite (default: case_id, or else id)',
] as const;
