// This runs at the end of Formgrader's page for marking. `fslib.parts` holds the HTML that goes
// with each cell, and `fslib.work` says which version of the hand-in the page shows.

function cellOf(id) {
  const field = document.getElementById(id) || document.getElementById(`${id}-comment`);
  return $(field).parents(".nbgrader_cell").first();
}

for (const [id, html] of Object.entries(fslib.parts)) {
  const box = $('<div class="fslib-guide">').html(html);
  box.css({ padding: "10px 15px", background: "#f3f8fc", "overflow-wrap": "anywhere" });
  box.find("td, th").css("padding", "2px 16px 2px 0");
  if (id) cellOf(id).children(".panel-body").first().after(box);
  else $("#notebook").before(box);
}

// A mark or a comment is sent with the values that this page last heard from the server.
for (const kind of [Grade, Comment]) {
  kind.prototype.parse = (row) => ({
    ...row,
    seen: _.pick(row, "manual_score", "extra_credit", "manual_comment"),
  });
}

function explain(model, entered, response) {
  const answer = response.status === 409 && response.responseJSON;
  if (!answer) return "This was not saved, because the server did not take it. Reload the page.";
  if (answer.new_work) {
    return "This was not saved, because a new hand-in has been graded. Reload the page to see it.";
  }
  const stored = answer.stored;
  model.set(model.parse(stored));
  if (model instanceof Comment) {
    return `Another marker has changed this comment, so yours was not saved. The box shows theirs.
      Yours was: ${entered.manual_comment}`;
  }
  return `Another marker has given this ${stored.manual_score ?? "no mark"}, so your
    ${entered.manual_score ?? "change"} was not saved. To replace their mark, enter yours again.`;
}

// Saves go out one after another, so that two quick ones of one marker never conflict.
const send = Backbone.sync;
let queue = Promise.resolve();
let waiting = 0;
let refusals = 0;
Backbone.sync = function (method, model, options) {
  if (method !== "update") return send(method, model, options);
  const entered = model.toJSON();
  const refusedBefore = model.refusals;
  const cell = cellOf(model.get("name"));
  const kind = model instanceof Comment ? "fslib-comment" : "fslib-mark";
  waiting += 1;
  queue = queue.then(async () => {
    try {
      if (model.refusals !== refusedBefore) return; // it was entered before the marker was told
      const attrs = { ...entered, seen: model.get("seen"), work: fslib.work };
      await send(method, model, { ...options, attrs });
      cell.find(`.${kind}`).remove();
    } catch (response) {
      model.refusals = refusals += 1;
      $(document).off("finished_saving"); // the keyboard may have asked for the next page
      cell.find(`.${kind}`).remove();
      cell.find(".save-icon").hide();
      const box = $(`<p class="alert alert-danger ${kind}" role="alert">`);
      cell.children(".panel-heading").first().after(box.text(explain(model, entered, response)));
      box[0].scrollIntoView({ block: "center" });
    } finally {
      waiting -= 1;
    }
  });
  return queue;
};

// A click on "Next" waits for the last save, so that the marker cannot miss a refusal.
let refusalsAtPress = 0;
$(document).on("mousedown keydown", () => (refusalsAtPress = refusals));
$("nav a[href]").on("click", function (event) {
  if (!waiting && refusals === refusalsAtPress) return;
  event.preventDefault();
  const known = refusalsAtPress;
  queue.then(() => refusals === known && window.location.assign(this.href));
});
