// Reads and sets the inputs of each part, and builds the hand-in from them.

const isChoice = (input) => input.type === "radio" || input.type === "checkbox";
const getInputStates = (part) => queryAll("input", part).map((input) => (isChoice(input) ? input.checked : input.value));

// Null `inputStates` clears the part.
function setInputStates(part, inputStates) {
  queryAll("input", part).forEach((input, index) => {
    if (isChoice(input)) input.checked = inputStates?.[index] ?? false;
    else input.value = inputStates?.[index] ?? "";
  });
}

// The answer to `part` in the text form that Python marks.
function getAnswerText(part) {
  const inputs = queryAll("input", part);
  if (inputs[0].type === "text") return inputs[0].value;
  if (isChoice(inputs[0])) return inputs.filter((input) => input.checked).map((input) => input.value).join(", ");
  const getCount = (input) => Math.min(Math.max(Math.trunc(input.value), 0), input.max);
  return inputs.flatMap((input) => Array(getCount(input)).fill(input.dataset.cell)).join("; ");
}

function isIncomplete(part) {
  return !getAnswerText(part).trim() || queryAll(".matching tr", part).some((row) => !row.querySelector(":checked"));
}

// ISO 8601 with the local offset, so that the due date applies in the member's time zone.
function formatLocalTime(date) {
  const offsetMinutes = -date.getTimezoneOffset();
  const offset = new Date(Math.abs(offsetMinutes) * 60000).toISOString().slice(11, 16);
  return new Date(date.getTime() + offsetMinutes * 60000).toISOString().replace("Z", (offsetMinutes < 0 ? "-" : "+") + offset);
}

// The parts that are blank now, but were answered in the latest hand-in of `member`.
function getClearedParts(member) {
  const previousAnswers = readWork(member, "submission")?.answers ?? [];
  return getParts(member.variantName).filter((part, index) => previousAnswers[index] && !getAnswerText(part).trim());
}

// Returns the hand-in of `member`. If no answer changed since the latest one, it keeps that one's time.
function recordSubmission(member) {
  const exercises = getExercises(member.variantName).map((exercise) => {
    const { id, fingerprint } = exercise.dataset;
    const answers = queryAll(".part", exercise).map(getAnswerText);
    return { id, variant: computeVariant(member.variantName, id), fingerprint, answers, first: answers };
  });
  const answers = exercises.flatMap((exercise) => exercise.answers).map((answer) => answer.trim());
  const previous = readWork(member, "submission");
  const saved = JSON.stringify(previous?.answers) === JSON.stringify(answers) ? previous.saved : formatLocalTime(new Date());
  writeWork(member, "submission", { answers, saved });
  return {
    format: "xclass hand-in",
    version: settings.format,
    code: settings.code,
    title: settings.title,
    name: member.name,
    member_id: member.id,
    variant_name: settings.variants.length > 1 ? member.variantName : "",
    previous_names: member.previousNames,
    after_solutions: false,
    saved,
    exercises,
  };
}

// Downloads `submission` as ASCII JSON, and returns the file's name.
function downloadSubmission(submission) {
  const escapeCodeUnit = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(submission, null, 1).replace(/[^\n -~]/g, escapeCodeUnit);
  const words = submission.name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["x"];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([json, "\n"], { type: "application/json" }));
  link.download = `hand-in-${[...words.join("-")].slice(0, 40).join("")}-${settings.file}.json`;
  link.click();
  return link.download;
}
