// The anywidget front end of ExamClock. It is loaded after templates/mock_clock.js.
export default {
  render({ model, el }) {
    el.innerHTML = '<b role="timer"></b> left';
    return startMockClock({
      element: el.firstChild,
      storageKey: model.get("storage_key"),
      limitSeconds: model.get("limit_seconds"),
      usedSeconds: model.get("used_seconds"),
      onTick: (usedSeconds) => model.send({ used_seconds: usedSeconds }),
    });
  },
};
