import { hostFolder } from "../folder.ts";

export const copilotHome = () => hostFolder("COPILOT_HOME", ".copilot");
