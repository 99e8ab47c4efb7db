// Drains jobs that do nothing with graphile-worker, and prints how many it ran a second.
const { Logger, run, runMigrations, makeWorkerUtils } = require("graphile-worker");

const [connectionString, count, concurrency, mode] = process.argv.slice(2);
// The settings that its own page on performance measures with.
const batching = { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
const logger = new Logger(() => () => {});

async function main() {
  await runMigrations({ connectionString, logger });
  const utils = await makeWorkerUtils({ connectionString, logger });
  await utils.addJobs(Array.from({ length: +count }, () => ({ identifier: "bench", payload: {} })));
  await utils.withPgClient((client) => client.query("ANALYZE graphile_worker._private_jobs"));
  await utils.release();

  const times = [];
  const { promise: drained, resolve } = withResolvers();
  const runner = await run({
    logger,
    taskList: { bench: async () => void (times.push(performance.now()) === +count && resolve()) },
    preset: {
      worker: { connectionString, concurrentJobs: +concurrency, ...(mode === "batched" && batching) },
    },
  });
  await drained;
  await runner.stop();
  console.log((1000 * times.length) / (times.at(-1) - times[0]));
}

function withResolvers() {
  let resolve;
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

main();
