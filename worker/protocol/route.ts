/** Where a request was sent. */
export interface Route {
  /** Without the user and the query, which may hold a key. */
  url: string;
  /** The variable that named its proxy. */
  proxy?: string;
  hasTlsFailed?: boolean;
}
