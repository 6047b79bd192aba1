// Emscripten makes program.js from the command line's sources.

export default function runProgram(options: {
  arguments: string[];
  preRun: ((module: { ENV: Record<string, string> }) => void)[];
}): Promise<unknown>;
