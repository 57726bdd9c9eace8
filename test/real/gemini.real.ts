import { testTurnMode } from "./delivery.ts";

testTurnMode("gemini", { args: ["--yolo"] });
