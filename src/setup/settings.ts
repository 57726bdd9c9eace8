/** Which projects are set up for which hosts. A plain file, so that a hook in any other project opens no store. */
import * as v from "valibot";
import { BelayError, errorMessage } from "../errors.ts";
import { type HostName, modes } from "../hosts/profile.ts";
import { stateDir } from "../paths.ts";
import { type Project, repositoryOf, selfAndAncestors } from "../project/repository.ts";
import { readText, realPath } from "../runtime/files.ts";

const HostSettings = v.object({
  mode: v.picklist(modes),
  unattended: v.boolean(),
  /** A setup that has the file guard wrote this. */
  guarded: v.optional(v.boolean()),
});

export type HostSettings = v.InferOutput<typeof HostSettings>;

/** By project root, then by host. */
const Projects = v.record(v.string(), v.record(v.string(), HostSettings));

export type Projects = v.InferOutput<typeof Projects>;

export function projectsFile(): string {
  return `${stateDir()}/projects.json`;
}

export function readProjects(): Projects {
  try {
    return v.parse(Projects, JSON.parse(readText(projectsFile()) ?? "{}"), { abortEarly: true });
  } catch (cause) {
    const key = v.isValiError(cause) && v.getDotPath(cause.issues[0]);
    throw new BelayError(`cannot read ${projectsFile()}: ${key ? `${key}: ` : ""}${errorMessage(cause)}`, {
      hint: "mend it, or delete it and run belay setup in each project",
      cause,
    });
  }
}

/** The project of `folder`: its repository, else the nearest folder at or above it that is set up, else itself. */
export function projectOf(folder: string, projects = readProjects()): Project {
  const real = realPath(folder) ?? folder;
  const repository = repositoryOf(real);
  if (repository) return repository;
  const root = [...selfAndAncestors(real)].find((at) => projects[at]) ?? real;
  return { root, worktree: root };
}

/** Whether the file guard is on by default, as it is for every host once setup has run for one. */
export function isGuarded({ root }: Project, projects = readProjects()): boolean {
  return Object.values(projects[root] ?? {}).some(({ guarded }) => guarded);
}

/** How `host` is set up in the project of `folder`, or undefined if it is not. */
export function setupFor(
  host: HostName,
  folder: string,
  projects = readProjects(),
): (HostSettings & { project: Project }) | undefined {
  const project = projectOf(folder, projects);
  const settings = projects[project.root]?.[host];
  return settings && { ...settings, guarded: isGuarded(project, projects), project };
}
