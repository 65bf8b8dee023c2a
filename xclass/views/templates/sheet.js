// The sheet's controls: choosing the member, saving each edit, the mock exam's clock, and saving the hand-in.

const getElement = (id) => document.getElementById(id);
const [nameInput, correctionInput, statusOutput] = ["name", "corrected-name", "status"].map(getElement);
const isPersonal = settings.variants.length > 1;
let member; // undefined until someone gives a name
let stopClock; // undefined unless the clock is running

const isTimeUp = () => Boolean(settings.minutes) && readWork(member, "clock") >= 60 * settings.minutes;

// Shows one of the header's forms: "identify", "confirm", "current" or "correct".
function showForm(formId) {
  for (const form of queryAll("header form")) form.hidden = form.id !== formId;
  getElement("name-error").textContent = "";
}

function showButtons(container, actionsByLabel) {
  const createButton = ([label, action]) =>
    Object.assign(document.createElement("button"), { type: "button", className: "secondary", textContent: label, onclick: action });
  container.replaceChildren(...Object.entries(actionsByLabel).map(createButton));
}

function clearStatus() {
  statusOutput.textContent = "";
  getElement("save-anyway").hidden = true;
}

function showStatus(message) {
  statusOutput.textContent = message;
  document.querySelector("footer").scrollIntoView({ block: "nearest" });
}

function updateSummary() {
  const labels = getParts(member.variantName).filter(isIncomplete).map((part) => part.dataset.label);
  getElement("blank").textContent = labels.length ? `Still blank: ${labels.join(", ")}.` : "✓ Every part has an answer.";
  getElement("member-name").textContent = member.name;
  getElement("save-name").textContent = `as ${member.name}`;
  clearStatus();
}

function updateVisibility() {
  const isOpen = Boolean(member) && (!settings.minutes || Boolean(stopClock) || isTimeUp());
  document.body.classList.toggle("concealed", Boolean(settings.minutes) && !isOpen);
  document.querySelector("footer").hidden = !isOpen;
  for (const input of queryAll(".part input")) input.disabled = Boolean(member) && isTimeUp();
  showExercises(member || !isPersonal ? getExercises(member?.variantName ?? "") : []);
  if (!settings.minutes) return;
  getElement("clock-bar").hidden = !isOpen;
  getElement("start-clock").hidden = isOpen;
  getElement("start-clock").textContent = member && readWork(member, "clock") ? "Resume the clock" : "Start the clock";
  if (member && isTimeUp()) getElement("clock").textContent = "0:00";
}

// Shows the work of `nextMember`, or asks for a name if it is undefined.
function setMember(nextMember) {
  stopClock?.();
  [member, stopClock] = [nextMember, undefined];
  history.replaceState(member?.id ?? null, "");
  for (const part of queryAll(".part")) setInputStates(part, member ? readWork(member, part.dataset.group) : null);
  showForm(member ? "current" : "identify");
  updateVisibility();
  if (member) return updateSummary();
  nameInput.value = "";
  const actions = getKnownNames().map((name) => [`Continue as ${name}`, () => openMember(name)]);
  showButtons(getElement("known-names"), Object.fromEntries(actions));
}

// Opens the work of `name`, after asking whose it is if that is in doubt.
function openMember(name) {
  const existing = findMember(name);
  if (existing && hasAnswers(existing)) return setMember(existing);
  const [backup, legacyWork] = [findBackup(name), findLegacyWork(name)];
  const startBlank = () => setMember(existing ?? saveMember(createMember(name)));
  if (backup) {
    const renamed = getMember(backup.renamedTo) ?? backup;
    askOwner(`Work begun as ${backup.name} had its name corrected to ${renamed.name}. Who are you?`, {
      [`I am ${renamed.name}`]: () => openMember(renamed.name),
      [`I am ${name}, and that work was mine`]: () => setMember(restoreBackup(backup)),
      [`I am another ${name}: start blank`]: startBlank,
    });
  } else if (legacyWork?.isCertain) {
    setMember(importLegacyWork(name, legacyWork));
  } else if (legacyWork) {
    askOwner("This browser has answers to this set from an earlier sheet, which did not record whose they are.", {
      "They are mine": () => setMember(importLegacyWork(name, legacyWork)),
      "They are not mine: start blank": startBlank,
    });
  } else {
    startBlank();
  }
}

function askOwner(question, actionsByLabel) {
  getElement("owner-question").textContent = question;
  showButtons(getElement("owner-choices"), { ...actionsByLabel, Cancel: () => setMember(undefined) });
  showForm("confirm");
  getElement("owner-question").focus();
}

// Calls `action` with the name in `input`, and shows the error if the name is refused.
function submitName(input, action) {
  const name = cleanName(input.value);
  try {
    if (!normalizeMemberName(name)) throw new Error("Type your name first.");
    if (/[\p{Cc}\p{Cs}]/u.test(name)) throw new Error("That name has an invisible character. Type it again.");
    action(name);
  } catch (error) {
    getElement("name-error").textContent = error.message;
    input.focus();
  }
}

function correctName(name) {
  member = renameMember(member, name);
  showForm("current");
  updateSummary();
  getElement("correct-name").focus();
}

function saveEdit(part) {
  const inputStates = getInputStates(part);
  if (!member) {
    // The first answer also submits a name that has been typed. It never replaces a stored answer.
    setInputStates(part, null);
    submitName(nameInput, openMember);
    if (!member || isAnswered(getInputStates(part))) return;
    setInputStates(part, inputStates);
  }
  writeWork(member, part.dataset.group, inputStates);
  updateSummary();
}

function startClock() {
  stopClock ??= startMockClock({
    element: getElement("clock"),
    storageKey: getWorkKey(member, "clock"),
    limitSeconds: 60 * settings.minutes,
    usedSeconds: readWork(member, "clock") ?? 0,
    onTick(usedSeconds, isExpired) {
      writeWork(member, "clock", usedSeconds);
      if (!isExpired) return;
      updateVisibility();
      showStatus("Time is up, so your answers are locked. Save your hand-in.");
    },
  });
  updateVisibility();
}

function saveSubmission(isConfirmed) {
  // Another tab's edits normally arrive as storage events, but a suspended tab misses them.
  member = getMember(member.id) ?? member;
  for (const part of getParts(member.variantName)) {
    if (isAnswered(getInputStates(part))) writeWork(member, part.dataset.group, getInputStates(part));
    else setInputStates(part, readWork(member, part.dataset.group));
  }
  updateSummary();
  const clearedLabels = getClearedParts(member).map((part) => part.dataset.label);
  if (clearedLabels.length && !isConfirmed) {
    getElement("save-anyway").hidden = false;
    return showStatus(`Not saved yet. Your last hand-in answered ${clearedLabels.join(", ")}, which you have left blank.`);
  }
  const fileName = downloadSubmission(recordSubmission(member));
  showStatus(`Saved. Look for ${fileName} in your downloads, and send it to your leader. To change an answer, save and send again.`);
}

function applyStorageChange({ key }) {
  if (!member) return;
  const changedPart = getParts(member.variantName).find((part) => key === getWorkKey(member, part.dataset.group));
  if (changedPart) setInputStates(changedPart, readItem(key));
  if (key === membersKey) member = getMember(member.id);
  if (!member) setMember(undefined); // Another tab gave this name, which had no answers, to other work.
  else if (changedPart || key === membersKey) updateSummary();
}

// The first click on a button can put another control under the pointer, so the second must reach nothing.
let wasButtonClicked = false;
function dropSecondClick(event) {
  if (event.detail === 1) wasButtonClicked = Boolean(event.target.closest("button"));
  if (event.detail < 2 || !wasButtonClicked) return;
  event.preventDefault();
  event.stopPropagation();
}

function focusNameInput() {
  setMember(undefined);
  nameInput.focus();
}

for (const type of ["mousedown", "click"]) addEventListener(type, dropSecondClick, true);
addEventListener("storage", applyStorageChange);
addEventListener("submit", (event) => event.preventDefault());
for (const part of queryAll(".part")) part.addEventListener("input", () => saveEdit(part));
getElement("identify").addEventListener("submit", () => submitName(nameInput, openMember));
getElement("correct").addEventListener("submit", () => submitName(correctionInput, correctName));
getElement("cancel-correction").addEventListener("click", () => showForm("current"));
getElement("switch-member").addEventListener("click", focusNameInput);
getElement("correct-name").addEventListener("click", () => {
  showForm("correct");
  correctionInput.value = member.name;
  correctionInput.focus();
});
getElement("start-clock")?.addEventListener("click", startClock);
getElement("save").addEventListener("click", () => saveSubmission(false));
getElement("save-anyway").addEventListener("click", () => saveSubmission(true));

// Only a reload continues as the same member. Whoever opens the page afresh has to say who they are.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
setMember(isReload ? getMember(history.state) : undefined);
