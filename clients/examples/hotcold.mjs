// In the checkout, this stands in for the file that a server gives at /hotcold.js.

export * from "../hotcold_clients/page/client/hotcold.js";
