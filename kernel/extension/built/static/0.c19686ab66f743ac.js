/*!
 * Parts are from @codemirror/legacy-modes.
 *
 * MIT License
 *
 * Copyright (C) 2018-2021 by Marijn Haverbeke <marijn@haverbeke.berlin> and others
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy
 * of this software and associated documentation files (the "Software"), to deal
 * in the Software without restriction, including without limitation the rights
 * to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in
 * all copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
 * IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
 * FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
 * AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
 * LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN
 * THE SOFTWARE.
 *
 */
"use strict";(self.rspackChunkhnfalab=self.rspackChunkhnfalab||[]).push([[0],{19(e,a,r){var t=r(20),n=r.n(t),o=r(21),i=(r.n(o))()(n());i.push([e.id,`/* Colours and fonts are JupyterLab's variables, so that both themes work. */

.hnfalab-explorer {
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) var(--jp-ui-font-family);
}

.hnfalab-explorer input {
  min-width: 0;
  accent-color: var(--jp-brand-color1);
}

.hnfalab-view {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  gap: 0 16px;
}

.hnfalab-view img {
  max-width: 100%;
}

/* Leaves room on a small screen for JupyterLab's bars, the sliders and the quantiles. */
.hnfalab-view .hnfalab-fitted {
  max-height: max(300px, 100vh - 400px);
  object-fit: contain;
  object-position: left;
}

.hnfalab-view .jp-RenderedHTMLCommon {
  max-width: 100%;
  padding: 0;
  overflow-x: auto;
  font-size: inherit;
}

/* The delay spares a drag from flickering. */
.hnfalab-explorer[aria-busy="true"] :is(.hnfalab-view, .hnfalab-spec code) {
  opacity: 0.35;
  transition: opacity 0.2s 0.7s;
}

.hnfalab-explorer[aria-busy="true"] [role="alert"]:empty::after {
  content: "Waiting for the kernel";
  animation: hnfalab-appear 0s 2s backwards;
}

@keyframes hnfalab-appear {
  from {
    opacity: 0;
  }
}

.hnfalab-explorer [role="alert"] {
  margin: 0;
  color: var(--jp-error-color1);
}

.hnfalab-controls {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 21em), 1fr));
  gap: 6px 24px;
  padding-top: 6px;
}

.hnfalab-controls label {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0 8px;
}

.hnfalab-slider:has(:disabled) {
  color: var(--jp-ui-font-color3);
}

.hnfalab-slider span {
  flex: 0 0 6.5em;
}

.hnfalab-slider input {
  flex: 1 1 8em;
}

.hnfalab-slider output {
  flex: 0 0 4em;
  font-variant-numeric: tabular-nums;
}

.hnfalab-spec {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0 16px;
  min-height: 32px;
  margin: 4px 0;
}

.hnfalab-spec code {
  min-width: 18ch;
  font: bold var(--jp-ui-font-size2) var(--jp-code-font-family);
}

.hnfalab-spec button:disabled {
  opacity: 0.5;
}

.hnfalab-workspace {
  overflow-y: auto;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

.hnfalab-workspace :is(h2, h3) {
  margin: 0;
  font-weight: 600;
}

.hnfalab-workspace h2 {
  padding: 8px 12px;
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
  font-size: inherit;
  overflow-wrap: anywhere;
}

.hnfalab-workspace h3 {
  padding: 14px 12px 4px;
  color: var(--jp-ui-font-color2);
  font-size: var(--jp-ui-font-size0);
  letter-spacing: 1px;
  text-transform: uppercase;
}

.hnfalab-workspace p {
  margin: 12px;
  line-height: 1.5;
}

.hnfalab-workspace code {
  display: block;
  font: var(--jp-code-font-size) / 1.5 var(--jp-code-font-family);
}

.hnfalab-workspace button {
  display: block;
  width: 100%;
  padding: 4px 12px;
  border: none;
  background: none;
  color: inherit;
  font: inherit;
  text-align: left;
  overflow-wrap: anywhere;
  cursor: pointer;
}

.hnfalab-workspace button:hover {
  background: var(--jp-layout-color2);
}

.hnfalab-workspace button span {
  color: var(--jp-ui-font-color2);
}
`,""]),r.d(a,{},{A:i})},21(e){e.exports=function(e){var a=[];return a.toString=function(){return this.map(function(a){var r="",t=void 0!==a[5];return a[4]&&(r+="@supports (".concat(a[4],") {")),a[2]&&(r+="@media ".concat(a[2]," {")),t&&(r+="@layer".concat(a[5].length>0?" ".concat(a[5]):""," {")),r+=e(a),t&&(r+="}"),a[2]&&(r+="}"),a[4]&&(r+="}"),r}).join("")},a.i=function(e,r,t,n,o){"string"==typeof e&&(e=[[null,e,void 0]]);var i={};if(t)for(var l=0;l<this.length;l++){var s=this[l][0];null!=s&&(i[s]=!0)}for(var p=0;p<e.length;p++){var c=[].concat(e[p]);t&&i[c[0]]||(void 0!==o&&(void 0===c[5]||(c[1]="@layer".concat(c[5].length>0?" ".concat(c[5]):""," {").concat(c[1],"}")),c[5]=o),r&&(c[2]&&(c[1]="@media ".concat(c[2]," {").concat(c[1],"}")),c[2]=r),n&&(c[4]?(c[1]="@supports (".concat(c[4],") {").concat(c[1],"}"),c[4]=n):c[4]="".concat(n)),a.push(c))}},a}},20(e){e.exports=function(e){return e[1]}},12(e,a,r){r.r(a);var t=r(13),n=r.n(t),o=r(14),i=r.n(o),l=r(15),s=r.n(l),p=r(16),c=r.n(p),f=r(17),u=r.n(f),d=r(18),h=r.n(d),b=r(19),v={};v.styleTagTransform=h(),v.setAttributes=c(),v.insert=s().bind(null,"head"),v.domAPI=i(),v.insertStyleElement=u(),n()(b.A,v);let m=b.A&&b.A.locals?b.A.locals:void 0;r.d(a,{},{default:m})},13(e){var a=[];function r(e){for(var r=-1,t=0;t<a.length;t++)if(a[t].identifier===e){r=t;break}return r}function t(e,t){for(var n={},o=[],i=0;i<e.length;i++){var l=e[i],s=t.base?l[0]+t.base:l[0],p=n[s]||0,c="".concat(s," ").concat(p);n[s]=p+1;var f=r(c),u={css:l[1],media:l[2],sourceMap:l[3],supports:l[4],layer:l[5]};if(-1!==f)a[f].references++,a[f].updater(u);else{var d=function(e,a){var r=a.domAPI(a);return r.update(e),function(a){a?(a.css!==e.css||a.media!==e.media||a.sourceMap!==e.sourceMap||a.supports!==e.supports||a.layer!==e.layer)&&r.update(e=a):r.remove()}}(u,t);t.byIndex=i,a.splice(i,0,{identifier:c,updater:d,references:1})}o.push(c)}return o}e.exports=function(e,n){var o=t(e=e||[],n=n||{});return function(e){e=e||[];for(var i=0;i<o.length;i++){var l=r(o[i]);a[l].references--}for(var s=t(e,n),p=0;p<o.length;p++){var c=r(o[p]);0===a[c].references&&(a[c].updater(),a.splice(c,1))}o=s}}},15(e){var a={};e.exports=function(e,r){var t=function(e){if(void 0===a[e]){var r=document.querySelector(e);if(window.HTMLIFrameElement&&r instanceof window.HTMLIFrameElement)try{r=r.contentDocument.head}catch(e){r=null}a[e]=r}return a[e]}(e);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(r)}},17(e){e.exports=function(e){var a=document.createElement("style");return e.setAttributes(a,e.attributes),e.insert(a,e.options),a}},16(e,a,r){e.exports=function(e){var a=r.nc;a&&e.setAttribute("nonce",a)}},14(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var a=e.insertStyleElement(e);return{update:function(r){var t,n,o;t="",r.supports&&(t+="@supports (".concat(r.supports,") {")),r.media&&(t+="@media ".concat(r.media," {")),(n=void 0!==r.layer)&&(t+="@layer".concat(r.layer.length>0?" ".concat(r.layer):""," {")),t+=r.css,n&&(t+="}"),r.media&&(t+="}"),r.supports&&(t+="}"),(o=r.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(o))))," */")),e.styleTagTransform(t,a,e.options)},remove:function(){var e;null===(e=a).parentNode||e.parentNode.removeChild(e)}}}},18(e){e.exports=function(e,a){if(a.styleSheet)a.styleSheet.cssText=e;else{for(;a.firstChild;)a.removeChild(a.firstChild);a.appendChild(document.createTextNode(e))}}}}]);