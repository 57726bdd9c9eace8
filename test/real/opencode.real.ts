import { testLiveMode, testTurnMode } from "./delivery.ts";

testTurnMode("opencode");
testLiveMode("opencode");
