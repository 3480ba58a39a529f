import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import { useAttempt } from "../api/hooks";
import type { Schemas } from "../api/types";
import { close, Dialog } from "../components/Dialog";
import { Choice } from "../components/fields";
import { chooseFiles } from "../components/files";
import { IconButton } from "../components/Icon";
import { Loading, Problem } from "../components/Page";
import { revision } from "../state/session";
import { show } from "../state/sheet";
import { sync } from "../state/sync";
import { calendar, quantity } from "../text/format";
import { canSay, say } from "../text/say";

const PATIENCE = 3600_000;
const COUNTS = ["added", "updated", "removed", "known", "skipped", "failed"] as const;
const ORDERS = ["auto", "day", "month"] as const;

export function ImportButton() {
  const pick = () => chooseFiles("", ([file]) => file && show({ type: "import", file }));
  return <IconButton name="import" label={say("import_a_file")} onClick={pick} />;
}

/** A dry run first, so that nothing is saved unseen. */
export function Import({ file }: { file: File }) {
  const [report, setReport] = useState<Schemas["ImportBody"]>();
  const [order, setOrder] = useState<(typeof ORDERS)[number]>("auto");
  const { isBusy, error, attempt } = useAttempt();

  async function upload(dry_run: boolean) {
    const body = new FormData();
    body.set("file", file);
    const values = { dry_run, day_first: order === "auto" ? null : order === "day" };
    setReport(await call("post", "/v1/imports", values, { body, signal: AbortSignal.timeout(PATIENCE) }));
    if (dry_run) return;
    revision.value++;
    void sync();
  }

  useEffect(() => void attempt(() => upload(true)), [order]);
  const isDone = report && !report.dry_run;
  const count = report ? report.added + report.updated + report.removed : 0;
  return (
    <Dialog title={say(isDone ? "imported" : "import_a_file")}>
      <p class="lead active">{file.name}</p>
      {report && <Report report={report} />}
      {!isDone && (!!report?.tables.length || error) && (
        <div class="line wrap">
          <span class="grow">{say("date_order")}</span>
          <Choice
            label={say("date_order")}
            prefix="order"
            options={ORDERS}
            value={order}
            onChange={setOrder}
          />
        </div>
      )}
      {isBusy && <Loading />}
      <Problem error={error} />
      <div class="buttons end foot">
        <button type="button" onClick={close}>
          {say(isDone ? "done" : "cancel")}
        </button>
        {!isDone && (
          <button
            type="button"
            class="primary"
            disabled={isBusy || !count}
            onClick={() => attempt(() => upload(false))}
          >
            {say("import", { count })}
          </button>
        )}
      </div>
    </Dialog>
  );
}

function Report({ report }: { report: Schemas["ImportBody"] }) {
  return (
    <>
      <ul class="counts">
        {COUNTS.filter((name) => name === "added" || report[name]).map((name) => (
          <li key={name}>
            <span class="sum">{report[name]}</span>
            {say(`count_${name}`)}
          </li>
        ))}
      </ul>
      {report.statements.map((statement) => (
        <Statement key={statement.file} {...statement} />
      ))}
      {report.tables.map((table) => (
        <details key={table.file} open={!report.statements.length}>
          <summary>{say("read_as")}</summary>
          <dl class="panel padded">
            {table.columns.map(({ column, role }) => (
              <div key={column}>
                <dt>{column}</dt>
                <dd>{canSay(`role_${role}`) ? say(`role_${role}`) : role}</dd>
              </div>
            ))}
          </dl>
        </details>
      ))}
      {[...report.errors, ...report.warnings].slice(0, 5).map(({ message }) => (
        <p class="warning" key={message}>
          {message}
        </p>
      ))}
    </>
  );
}

/** Its days and sums, by which a misread file shows before it is saved. */
function Statement({ first, last, money }: Schemas["ImportedStatement"]) {
  const sums = (flow: string) =>
    money
      .map((each) => quantity({ value: Number(each[flow]), unit: each.unit as string | null }))
      .join(" + ");
  const rows = [
    [
      say("date"),
      first && last && [first, last].map((day) => calendar(day, { dateStyle: "medium" })).join(" – "),
    ],
    [say("money_spent"), sums("spent")],
    [say("money_earned"), sums("earned")],
  ].filter(([, value]) => value);
  return (
    <dl class="panel padded">
      {rows.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
