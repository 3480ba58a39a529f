import type { Schemas } from "../api/types";
import { dayName } from "../text/format";
import { say } from "../text/say";

const degrees = (value: number | null) => (value === null ? "–" : `${Math.round(value)}°`);

/** The data's licence asks for it. */
export const WeatherCredit = () => (
  <a class="credit" href="https://open-meteo.com/" target="_blank" rel="noreferrer">
    {say("weather_credit")}
  </a>
);

export function WeatherCard({ card }: { card: Schemas["WeatherCard"] }) {
  const days = [...card.recorded, ...card.days];
  return days.length ? (
    <div class="panel padded stack tight">
      <strong>{card.place.label}</strong>
      <ul class="forecast">
        {days.map((day) => (
          <li key={day.date}>
            <span class="faint">{dayName(day.date)}</span>
            <span class="figure">
              {degrees(day.high)} <span class="faint">{degrees(day.low)}</span>
            </span>
            <span class="sentence">{day.conditions}</span>
            {!!day.rain_chance && <span class="faint">{say("rain", { percent: day.rain_chance })}</span>}
          </li>
        ))}
      </ul>
      <WeatherCredit />
    </div>
  ) : null;
}
