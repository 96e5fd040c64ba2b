// In the checkout, this stands in for the file that a server gives at /hotcold.d.ts.

export * from "../hotcold_clients/page/client/api.js";
