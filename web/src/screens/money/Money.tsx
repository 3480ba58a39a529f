import { useState } from "preact/hooks";
import { useGet } from "../../api/hooks";
import { Bars, Entries, Uncounted } from "../../cards/TotalCard";
import { Choice } from "../../components/fields";
import { IconButton } from "../../components/Icon";
import { Await, Empty, More, Page, Section } from "../../components/Page";
import { ImportButton } from "../../sheets/Import";
import { today } from "../../state/kept";
import { addDays, addMonths } from "../../text/days";
import { monthName, quantities, quantity } from "../../text/format";
import { say } from "../../text/say";
import { Months } from "./Months";

const MONTHS = 6;
const VIEWS = ["spent", "earned", "loans"] as const;
const days = (first: string, last: string) => ({
  since: `${first}-01`,
  until: addDays(`${addMonths(last, 1)}-01`, -1),
});

export function Money() {
  const [view, setView] = useState<(typeof VIEWS)[number]>("spent");
  return (
    <Page title={say("screen_money")} actions={<ImportButton />}>
      <Choice label={say("screen_money")} prefix="money" options={VIEWS} value={view} onChange={setView} />
      {view === "loans" ? <Loans /> : <ByMonth key={view} flow={view} />}
    </Page>
  );
}

function ByMonth({ flow }: { flow: "spent" | "earned" }) {
  const now = today().slice(0, 7);
  const [{ month, end }, setPlace] = useState({ month: now, end: now });
  const [limit, setLimit] = useState(30);
  const months = Array.from({ length: MONTHS }, (_, at) => addMonths(end, at + 1 - MONTHS));
  const chart = useGet("/v1/totals", {
    flow,
    by: "month",
    limit: 1,
    ...days(addMonths(end, 1 - MONTHS), end),
  });
  const chosen = useGet("/v1/totals", { flow, by: "topic", limit, ...days(month, month) });

  function choose(next: string) {
    setLimit(30);
    setPlace({
      month: next,
      end: months.includes(next) ? end : addMonths(end, next < month ? -MONTHS : MONTHS),
    });
  }

  return (
    <Await of={chosen}>
      {(total) => {
        const [main, ...others] = total.totals;
        const count = total.totals.reduce((sum, figure) => sum + figure.count, 0);
        return (
          <>
            <div class="panel padded stack">
              <div class="line">
                <div class="grow">
                  <h2 class="faint">{monthName(month)}</h2>
                  <p class="sum">{main ? quantity(main) : "0"}</p>
                  {others.length > 0 && <p class="faint">+ {quantities(others)}</p>}
                </div>
                <IconButton
                  name="back"
                  label={say("month_before")}
                  onClick={() => choose(addMonths(month, -1))}
                />
                <IconButton
                  name="forward"
                  label={say("month_after")}
                  disabled={month >= now}
                  onClick={() => choose(addMonths(month, 1))}
                />
              </div>
              {!!chart.data?.groups.length && (
                <Months months={months} total={chart.data} chosen={month} onChoose={choose} />
              )}
            </div>
            {count > 0 ? (
              <div class="halves">
                <Section title={say("by_topic")}>
                  <div class="panel padded">
                    <Bars card={total} />
                  </div>
                </Section>
                <Section title={say("entries", { count })}>
                  <div class="panel">
                    <Entries card={total} />
                  </div>
                  {count > limit && <More onClick={() => setLimit(limit + 100)} />}
                </Section>
              </div>
            ) : (
              <Empty icon="money" text={say(`no_${flow}`)} examples={`try_${flow}`} />
            )}
            <Uncounted memories={total.unread} />
          </>
        );
      }}
    </Await>
  );
}

function Loans() {
  const [lent, borrowed] = [
    useGet("/v1/totals", { flow: "lent", limit: 50 }),
    useGet("/v1/totals", { flow: "borrowed", limit: 50 }),
  ];
  if (lent.data?.groups.length === 0 && borrowed.data?.groups.length === 0) {
    return <Empty icon="money" text={say("no_loans")} examples="try_loans" />;
  }
  const side = (title: string, total: typeof lent.data) =>
    !!total?.groups.length && (
      <Section title={title}>
        <div class="panel padded stack tight">
          <Bars card={total} isUnsigned />
          <details>
            <summary>{say("entries", { count: total.entries.length })}</summary>
            <Entries card={total} />
          </details>
        </div>
      </Section>
    );
  return (
    <Await of={lent}>
      {(total) => [side(say("owed_to_you"), total), side(say("you_owe"), borrowed.data)]}
    </Await>
  );
}
