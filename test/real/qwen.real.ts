import { testLiveMode, testTurnMode } from "./delivery.ts";

testTurnMode("qwen", { args: ["--yolo"] });
testLiveMode("qwen");
