// What the report hands to its script.

export interface CaseEntry {
  /** Its name in the page's address. */
  anchor: string;
  id: string;
  /** The filters that show it. */
  filters: string[];
  /** All that a search looks in. */
  text: string;
  markup: string;
  /** It is open at first. */
  open: boolean;
}

export interface ReportData {
  cases: CaseEntry[];
  pictures: string[];
}
