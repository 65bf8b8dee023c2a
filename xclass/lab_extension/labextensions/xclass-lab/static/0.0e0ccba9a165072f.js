"use strict";(self.rspackChunkxclass_lab=self.rspackChunkxclass_lab||[]).push([[0],{22(e,r,t){var o=t(20),n=t.n(o),a=t(21),i=(t.n(a))()(n());i.push([e.id,`/* Figures are drawn once, on white. A dark theme inverts their lightness and keeps their hues, so that a larger value
   still contrasts more with the page. White becomes the color of the page, or of the card. */
[data-jp-theme-light="false"] :is(.jp-OutputArea img.jp-needs-light-background, .jp-OutputArea img[src^="data:image/svg+xml"], .xc-card img) {
  filter: invert(var(--xc-inversion, 0.944)) hue-rotate(180deg) brightness(1.2);
}
.xc-card { --xc-inversion: 0.892; }
`,""]),t.d(r,{},{A:i})},19(e,r,t){var o=t(20),n=t.n(o),a=t(21),i=t.n(a),p=t(22),c=i()(n());c.i(p.A),c.push([e.id,`/* Buttons and the approval banner */

.xc-button {
  padding: 4px 14px;
  border: 1px solid var(--jp-border-color1);
  border-radius: 6px;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) var(--jp-ui-font-family);
  white-space: nowrap;
  cursor: pointer;
}
.xc-button:hover { background: var(--jp-layout-color2); }
.xc-button:focus-visible, #xc-contents :focus-visible { outline: 2px solid var(--jp-brand-color1); outline-offset: -1px; }
.jp-Toolbar > .xc-button.jp-Toolbar-item { align-items: center; height: 24px; margin: 1px 4px; padding: 0 10px; }
.jp-NotebookPanel:not(.xc-reading) .xc-add-note, .xc-reveal { display: none; }

.xc-banner {
  display: flex;
  align-items: center;
  justify-content: center;
  gap: 16px;
  min-height: 52px;
  padding: 0 16px;
  border-bottom: 1px solid var(--jp-border-color1);
  background: color-mix(in srgb, var(--jp-warn-color1) 14%, var(--jp-layout-color1));
  color: var(--jp-ui-font-color0);
}
.xc-banner .xc-button, #xc-contents .xc-continue { border-color: transparent; background: #1769aa; color: #fff; }
.xc-banner .xc-button { padding-block: 8px; font-weight: 600; }

/* Outputs that are not live */

.jp-OutputArea[inert] { opacity: 0.5; }
.xc-pending .jp-OutputArea { cursor: progress; }
/* The last words of a static fallback tell a user of plain Jupyter to run the cell. */
.xc-reading .xc-pending .jp-OutputArea p:last-of-type:has(> em:only-child) { visibility: hidden; }
/* ScrollAnchor does this job, in every browser. */
.xc-workbook-page .jp-WindowedPanel-outer { overflow-anchor: none; }
.xc-attaching .jp-WindowedPanel-viewport { padding-bottom: 300vh !important; }

/* The reading view */

.xc-reading .jp-NotebookPanel-toolbar > .jp-Toolbar-item:not(.xc-button, .jp-Toolbar-spacer),
.xc-reading :is(.jp-InputPrompt, .jp-OutputPrompt, .jp-OutputArea-promptOverlay, .jp-Collapser),
.xc-reading :is(.jp-cell-toolbar, .jp-Notebook-footer),
.xc-reading .jp-CodeCell:not(.xc-code-visible) .jp-Cell-inputWrapper,
.xc-reading .jp-CodeCell.jp-mod-noOutputs:not(.xc-code-visible, .xc-concealed),
.xc-reading .xc-concealed > :not(.xc-reveal),
.xc-reading .xc-concealed:not(:has(> .xc-reveal)) {
  display: none !important;
}
.xc-reading .jp-Notebook .jp-Cell { max-width: 880px; margin-inline: auto; outline: none; }
.xc-reading .jp-MarkdownOutput { padding-left: 0; }
.xc-reading .jp-MarkdownCell:not(.xc-reader-note) .jp-MarkdownOutput { border-color: transparent !important; }
.xc-reading .xc-reveal { display: block; margin: 4px 0 12px; padding-block: 7px; font-weight: 600; }
.xc-reading .xc-reader-note .jp-MarkdownOutput { padding-left: 12px; border-left: 3px solid var(--jp-warn-color1) !important; }

/* The contents panel */

#xc-contents {
  min-width: 270px;
  overflow-y: auto;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);

  ul { margin: 0; padding: 0; list-style: none; }
  h2 { margin: 14px 12px 4px; font-size: inherit; }
  li > :is(a, button) { display: flex; box-sizing: border-box; gap: 6px; width: 100%; padding: 3px 12px; }
  li :is(a, button) { border: none; background: none; color: inherit; font: inherit; cursor: pointer; }
  li :is(a, button):hover { text-decoration: underline; }
  li:has([aria-current]) { background: color-mix(in srgb, var(--jp-brand-color1) 12%, transparent); }
  li a[aria-current] { font-weight: 600; }
  li > div { display: flex; align-items: center; gap: 10px; padding: 0 12px 2px 36px; font-size: 12px; line-height: 24px; }
  li > div a { color: var(--jp-content-link-color); }

  .xc-continue { display: block; margin: 10px 12px 0; padding: 7px 12px; border-radius: 6px; }
  /* One line, or the links below would move under the pointer. */
  .xc-continue { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .xc-continue b { display: block; font-size: 1.1em; }
  .xc-read:not([hidden]) { display: block; box-sizing: border-box; width: calc(100% - 24px); height: 26px; margin: 6px 12px 0; }
  .xc-plan-status { margin: 6px 12px 0; line-height: 26px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .xc-summary { min-height: 1.3em; margin: 8px 12px; overflow-wrap: anywhere; }
  .xc-extras { display: grid; grid-template-columns: 1fr 1fr; line-height: 18px; }
  .xc-chapter { padding-block: 5px 0; line-height: 19px; }
  .xc-chapter > span { flex: 0 0 18px; text-align: right; }
  .xc-due:not(:empty) { padding: 0 7px; border-radius: 9px; background: #a84300; color: #fff; font-size: 11px; white-space: nowrap; }
  .xc-mastery { display: flex; min-width: 0; align-items: center; gap: 5px; margin-left: auto; font-variant-numeric: tabular-nums; }
  progress { width: 44px; min-width: 0; height: 5px; overflow: hidden; border: none; border-radius: 3px; appearance: none; }
  progress { background: var(--jp-layout-color2); }
  ::-webkit-progress-bar { background: none; }
  ::-webkit-progress-value { background: var(--jp-success-color1); }
  ::-moz-progress-bar { background: var(--jp-success-color1); }
}
`,""]),t.d(r,{},{A:c})},21(e){e.exports=function(e){var r=[];return r.toString=function(){return this.map(function(r){var t="",o=void 0!==r[5];return r[4]&&(t+="@supports (".concat(r[4],") {")),r[2]&&(t+="@media ".concat(r[2]," {")),o&&(t+="@layer".concat(r[5].length>0?" ".concat(r[5]):""," {")),t+=e(r),o&&(t+="}"),r[2]&&(t+="}"),r[4]&&(t+="}"),t}).join("")},r.i=function(e,t,o,n,a){"string"==typeof e&&(e=[[null,e,void 0]]);var i={};if(o)for(var p=0;p<this.length;p++){var c=this[p][0];null!=c&&(i[c]=!0)}for(var l=0;l<e.length;l++){var s=[].concat(e[l]);o&&i[s[0]]||(void 0!==a&&(void 0===s[5]||(s[1]="@layer".concat(s[5].length>0?" ".concat(s[5]):""," {").concat(s[1],"}")),s[5]=a),t&&(s[2]&&(s[1]="@media ".concat(s[2]," {").concat(s[1],"}")),s[2]=t),n&&(s[4]?(s[1]="@supports (".concat(s[4],") {").concat(s[1],"}"),s[4]=n):s[4]="".concat(n)),r.push(s))}},r}},20(e){e.exports=function(e){return e[1]}},12(e,r,t){t.r(r);var o=t(13),n=t.n(o),a=t(14),i=t.n(a),p=t(15),c=t.n(p),l=t(16),s=t.n(l),d=t(17),u=t.n(d),x=t(18),g=t.n(x),h=t(19),f={};f.styleTagTransform=g(),f.setAttributes=s(),f.insert=c().bind(null,"head"),f.domAPI=i(),f.insertStyleElement=u(),n()(h.A,f);let b=h.A&&h.A.locals?h.A.locals:void 0;t.d(r,{},{default:b})},13(e){var r=[];function t(e){for(var t=-1,o=0;o<r.length;o++)if(r[o].identifier===e){t=o;break}return t}function o(e,o){for(var n={},a=[],i=0;i<e.length;i++){var p=e[i],c=o.base?p[0]+o.base:p[0],l=n[c]||0,s="".concat(c," ").concat(l);n[c]=l+1;var d=t(s),u={css:p[1],media:p[2],sourceMap:p[3],supports:p[4],layer:p[5]};if(-1!==d)r[d].references++,r[d].updater(u);else{var x=function(e,r){var t=r.domAPI(r);return t.update(e),function(r){r?(r.css!==e.css||r.media!==e.media||r.sourceMap!==e.sourceMap||r.supports!==e.supports||r.layer!==e.layer)&&t.update(e=r):t.remove()}}(u,o);o.byIndex=i,r.splice(i,0,{identifier:s,updater:x,references:1})}a.push(s)}return a}e.exports=function(e,n){var a=o(e=e||[],n=n||{});return function(e){e=e||[];for(var i=0;i<a.length;i++){var p=t(a[i]);r[p].references--}for(var c=o(e,n),l=0;l<a.length;l++){var s=t(a[l]);0===r[s].references&&(r[s].updater(),r.splice(s,1))}a=c}}},15(e){var r={};e.exports=function(e,t){var o=function(e){if(void 0===r[e]){var t=document.querySelector(e);if(window.HTMLIFrameElement&&t instanceof window.HTMLIFrameElement)try{t=t.contentDocument.head}catch(e){t=null}r[e]=t}return r[e]}(e);if(!o)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");o.appendChild(t)}},17(e){e.exports=function(e){var r=document.createElement("style");return e.setAttributes(r,e.attributes),e.insert(r,e.options),r}},16(e,r,t){e.exports=function(e){var r=t.nc;r&&e.setAttribute("nonce",r)}},14(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var r=e.insertStyleElement(e);return{update:function(t){var o,n,a;o="",t.supports&&(o+="@supports (".concat(t.supports,") {")),t.media&&(o+="@media ".concat(t.media," {")),(n=void 0!==t.layer)&&(o+="@layer".concat(t.layer.length>0?" ".concat(t.layer):""," {")),o+=t.css,n&&(o+="}"),t.media&&(o+="}"),t.supports&&(o+="}"),(a=t.sourceMap)&&"u">typeof btoa&&(o+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(a))))," */")),e.styleTagTransform(o,r,e.options)},remove:function(){var e;null===(e=r).parentNode||e.parentNode.removeChild(e)}}}},18(e){e.exports=function(e,r){if(r.styleSheet)r.styleSheet.cssText=e;else{for(;r.firstChild;)r.removeChild(r.firstChild);r.appendChild(document.createTextNode(e))}}}}]);