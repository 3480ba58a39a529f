/** Names for the API's types. `schema.d.ts` is generated from the server's OpenAPI schema. */

import type { components } from "./schema";

export type Schemas = components["schemas"];
/** Routes that mirror a command give a plain memory, and cards add the words to show it by. */
export type Memory = Schemas["Memory"] & Partial<Pick<Schemas["ShownMemory"], "shown" | "date">>;
export type Amount = Schemas["Amount"];
export type Answer = Schemas["AnswerBody"];
export type Turn = Schemas["TurnBody"];
export type Card = Answer["cards"][number];
export type Figure = Schemas["TotalFigure"];
