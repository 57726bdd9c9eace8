import { testEndings } from "../drain/support/endings.ts";

testEndings(100);
